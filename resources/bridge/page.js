// The bridge's half in the browser: it opens a conversation when the app, or a `#session=` link, asks for one.
window.__ModuleLoader__.load({
  id: 'paoding-bridge',
  factory: () => ({
    inject: ['remote', 'sessions', 'uiWorkspace'],
    apply(ctx) {
      const list = ctx.sessions.list
      let wanted

      // A new conversation reaches the page's list a moment after it was made.
      function openWhenListed() {
        if (!wanted || !list.getSnapshot().byId[wanted]) return
        const id = wanted
        wanted = undefined
        ctx.uiWorkspace.openSession(id)
      }

      function followLink() {
        const id = /^#session=([\w-]+)$/.exec(location.hash)?.[1]
        if (!id) return
        history.replaceState(null, '', location.pathname)
        wanted = id
        openWhenListed()
      }

      async function followMove() {
        const from = list.getSnapshot().current ?? ctx.uiWorkspace.selection?.getSnapshot().sessionId
        if (!from) return
        const body = JSON.stringify({ op: 'destination', args: { from } })
        const response = await fetch('/api/paoding.op', { method: 'POST', headers: { 'content-type': 'application/json' }, body })
        wanted = (await response.json()).value ?? wanted
        openWhenListed()
      }

      ctx.remote.$on('commands/change', () => followMove().catch(console.warn))
      ctx.effect(() => list.subscribe(openWhenListed))
      ctx.effect(() => {
        addEventListener('hashchange', followLink)
        return () => removeEventListener('hashchange', followLink)
      })
      followLink()
    },
  }),
})

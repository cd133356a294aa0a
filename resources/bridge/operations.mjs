// What the app needs of the host and the host's web API does not offer. Each is one step, with no policy.
import { setTimeout as delay } from 'node:timers/promises'

const MOVE_LIFETIME_MS = 10_000

export function describe(ctx, agent) {
  const { id, cwd, agentPreset, origin, parentSession } = agent.session.header
  const known = ctx.get('sessionProjections').snapshot(agent.session, ['title', 'agentPreset', 'permissions']).values
  return {
    id,
    cwd,
    title: known.title ?? '',
    preset: known.agentPreset ?? agentPreset ?? '',
    permission: known.permissions?.currentValue ?? '',
    parent: origin === 'subagent' ? parentSession : '',
    running: agent.status === 'running',
    queued: agent.inbox?.nextTurn.length ?? 0,
  }
}

export function operations(ctx, link) {
  const scripts = new Map()
  const moves = new Map()
  const workspaces = () => ctx.get('workspaceRegistry')
  const selection = () => ctx.sessionController.agents

  async function load(sessionId) {
    const loaded = ctx.agents.get(sessionId)
    if (loaded) return loaded
    const { agent, error } = await ctx.sessionController.resolveAgent(sessionId)
    if (error) throw error
    return agent
  }

  ctx.on('llm/stream', (options, next) => {
    const chunks = !options.purpose && scripts.get(options.sessionId)
    if (!chunks) return next()
    scripts.delete(options.sessionId)
    return (async function* () { yield* chunks })()
  })

  return {
    reply: ({ id, text, failed }) => link.reply(id, { text, failed }),
    sessions: () => ctx.agents.list().map((agent) => describe(ctx, agent)),
    tools: () => ctx.tools.schemas(),
    archived: () => workspaces().archivedSessionIds,
    archive: ({ sessionId, ...options }) => workspaces().archiveSession(sessionId, options),

    /** A session with the model that its next turn would use, and the last `tail` messages that the model would see. */
    async context({ sessionId, tail = Infinity }) {
      const agent = await load(sessionId)
      const messages = agent.session.deriveMessages()
      const session = describe(ctx, agent)
      return {
        session,
        planning: Boolean(ctx.get('sessionProjections').snapshot(agent.session, ['plan']).values.plan?.active),
        route: session.parent ? agent.session.requestHeader()?.config : selection().selectionFor(agent).current,
        workspaceId: workspaces().list().find((workspace) => workspace.sessionIds.includes(sessionId))?.id ?? '',
        messages: messages.slice(Math.max(messages.length - tail, 0)),
      }
    },

    /** A model call that belongs to no session, so that nothing records it. */
    async llm(options, { send, signal }) {
      for await (const chunk of ctx.llm.stream({ ...options, signal })) send(chunk)
    },

    /** Unlike the web API's, this leaves the user's default model alone. */
    async select({ sessionId, route }) {
      selection().selectForNextRequest(await load(sessionId), route)
    },

    /** The session's next model request gets these chunks instead of being sent. */
    script({ sessionId, chunks }) {
      scripts.set(sessionId, chunks)
    },

    /** Returns when the session is idle and on disk. */
    async settle({ sessionId }) {
      const agent = await load(sessionId)
      await agent.whenIdle()
      await ctx.get('sessions').flush(agent.session)
    },

    /** Pages that show one session turn to another. */
    move({ from, to }) {
      moves.set(from, { to, ...Promise.withResolvers() })
      setTimeout(() => moves.delete(from), MOVE_LIFETIME_MS).unref()
      // Plugins cannot add to the events that reach pages. This one does, and only makes a page look again.
      ctx.emit('commands/change')
    },

    /** Whether a page has turned away from this session, or does within `waitMs`. */
    followed: ({ sessionId, waitMs }) => Promise.race([moves.get(sessionId)?.promise ?? false, delay(waitMs, false)]),

    /** The page's half of `move`. */
    destination({ from }) {
      moves.get(from)?.resolve(true)
      return moves.get(from)?.to
    },
  }
}

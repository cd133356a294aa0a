// Running a sub-agent for the app and telling it what the child does. A child lives as long as its stream is read.
import { randomUUID } from 'node:crypto'
import { keepEnded, newChildId, withhold } from './limits.mjs'

const MOUNTING = 'paoding-preset'
const LONGEST_ARGUMENT = 1000
const blocks = (text) => [{ type: 'text', text }]
const message = (text, source) => ({ id: randomUUID(), role: 'user', content: blocks(text), source })

export function children(ctx, link) {
  const runs = new Map() // by the app's key and, once it is known, by the child's id
  const promised = new Map() // reports that the app owes, with what to say if it leaves first
  const subagents = () => ctx.get('subagents')
  const mountsPresets = () => Boolean(subagents().getProvider('spawn')?.capabilities.agentPreset)

  function live(id) {
    const agent = ctx.agents.get(id)
    if (!agent) throw new Error('the calling conversation is no longer open')
    return agent
  }

  const runOf = (agent) => runs.get(agent.options.paodingRun ?? agent.id)

  keepEnded(ctx, runOf)
  ctx.on('agent/created', ({ agent }) => {
    const run = runOf(agent)
    if (!run) return
    runs.set((run.id = agent.id), run)
    withhold(agent, run.deny)
    follow(agent, run.send)
  })
  ctx.on('subagent/end', ({ id }) => runs.get(id)?.ended.resolve())

  /** Resolves to `{result, dispose}`. Without a `result`, the host itself reports to the parent. */
  async function begin(spec, parent, signal) {
    const service = subagents(), { label, resume, preset, persona } = spec
    const resident = (id) => ({ dispose: () => (service.drainChildren ?? service.drainContinuableChildren).call(service, parent, [id]) })
    if (resume) {
      await service.sendMessage(parent, resume, blocks(spec.prompt), { signal })
      return resident(resume)
    }
    const agentOptions = { ...spec.route, paodingRun: spec.key, paodingRole: spec.role }
    const request = { parent, prompt: blocks(spec.prompt), agentOptions, ...(preset && { agentPreset: preset }), ...(persona && { persona }) }
    const provider = spec.fork ? 'fork' : 'spawn', saved = { provider, label, signal, request, childId: newChildId() }
    if (service.startActivation) return service.startActivation({ ...saved, delivery: 'caller' })
    if (spec.continuable) return resident((await service.startContinuable(saved)).childId)
    if (preset && !service.getProvider(MOUNTING)) service.registerProvider({ name: MOUNTING, capabilities: { agentOptions: true }, start: startOnPreset })
    return service.start(preset ? MOUNTING : provider, { ...request, label, signal })
  }

  function tell({ key, sessionId, summary, text, wake }) {
    promised.delete(key)
    const agent = text && ctx.agents.get(sessionId)
    if (!agent) return
    const notice = message(text, { kind: 'subagent-settled', form: 'notice', summary, senderSessionId: key })
    agent[wake ? (agent.status === 'idle' ? 'followup' : 'steer') : 'inject'](notice)
  }

  const operations = {
    /** What a child of this session would start from. */
    caller({ sessionId }) {
      const { session, options } = live(sessionId), { provider, model } = session.requestHeader()?.config ?? options
      return {
        provider,
        model,
        cwd: ctx.get('workingDirectory')?.get(session) ?? session.header.cwd,
        sandbox: ctx.get('sandboxPolicy')?.resolve({ session }).mode ?? 'read-only',
        depth: session.header.delegationDepth ?? 0,
        mountsPresets: mountsPresets(),
      }
    },

    async child(spec, { send, signal }) {
      const parent = live(spec.parentId), stop = new AbortController()
      if (spec.resume && ctx.agents.get(spec.resume)) throw new Error('this child is already working')
      const run = { send, stop, deny: spec.deny, ended: Promise.withResolvers(), id: spec.resume }
      const stopped = AbortSignal.any([signal, stop.signal])
      const left = new Promise((resolve) => stopped.addEventListener('abort', resolve))
      for (const name of [spec.key, spec.resume].filter(Boolean)) runs.set(name, run)
      send({ type: 'accepted' })
      const unwatch = link.watch(() => stop.abort())
      try {
        stopped.throwIfAborted()
        const { result, dispose } = await begin(spec, parent, stopped)
        send({ type: 'started', id: run.id, hostReports: !result })
        await Promise.race([result ?? run.ended.promise, left]).finally(dispose)
      } finally {
        unwatch()
        runs.delete(spec.key)
        runs.delete(run.id)
      }
    },

    stop({ key }) {
      runs.get(key)?.stop.abort()
    },

    /** Holds what `tell` would take, to say it if the app leaves before its own `tell` with that key. */
    promise(notice) {
      promised.set(notice.key, notice)
    },
    tell,
    owes: ({ sessionId }) => [...promised.values()].some((notice) => notice.sessionId === sessionId),

    /** A child's own messages, whether it is running or on disk. */
    async transcript({ sessionId }) {
      const seen = await ctx.get('sessionQuery').observeSession(sessionId, {})
      try {
        return seen.events.slice(seen.inheritedEventCount)
          .filter(({ type, data }) => ['assistant/message', 'tool/result'].includes(type) || (type === 'user/message' && ['user', 'agent-message'].includes(data.source.kind)))
          .map(({ data }) => data.message ?? data)
      } finally {
        seen[Symbol.dispose]()
      }
    },
  }

  function abandon() {
    for (const run of runs.values()) run.stop.abort()
    for (const notice of promised.values()) tell(notice)
  }

  return { operations, abandon }
}

function follow(agent, send) {
  const on = (event, listener) => agent.ctx.on(event, listener)
  const call = ({ name, arguments: args }) => {
    const texts = Object.entries(args ?? {}).filter(([, value]) => typeof value === 'string')
    return { name, args: Object.fromEntries(texts.map(([key, value]) => [key, value.slice(0, LONGEST_ARGUMENT)])) }
  }
  on('agent/assistant-stream', ({ agent: source, frame }) => {
    if (source !== agent) return
    if (frame.type === 'start') send({ type: 'step' })
    else send({ type: 'text', text: frame.chunk?.type === 'text-delta' ? frame.chunk.text : '' })
  })
  on('tools/pre-execute', (exec, next) => {
    if (exec.agent === agent) send({ type: 'call', ...call(exec) })
    return next()
  })
  on('tools/result', (exec, { isError }) => {
    if (exec.agent === agent) send({ type: 'result', ...call(exec), failed: Boolean(isError) })
  })
  on('session/event', (session, { type, data }) => {
    if (session === agent.session && type === 'turn/end') send({ type: 'end', reason: data.reason })
  })
}

/** A one-shot provider for hosts whose own cannot put a child on another preset. It sets the limits that theirs set. */
async function startOnPreset({ parent, prompt, agentOptions, agentPreset, descriptor, signal }) {
  const { header } = parent.session, depth = (header.delegationDepth ?? 0) + 1
  const { mode } = parent.ctx.get('sandboxPolicy').resolve({ session: parent.session })
  const { model, reasoningEffort } = parent.session.requestHeader()?.config ?? {}
  const effort = reasoningEffort && model === agentOptions.model && { reasoningEffort }
  const handle = await parent.ctx.agents.create({
    sessionId: randomUUID(),
    parentAgent: parent,
    meta: { cwd: header.cwd, agentPreset, parentSession: header.id, isSeeded: false, origin: 'subagent', delegationDepth: depth },
    agentOptions: { ...effort, ...agentOptions, subagentDepth: depth },
    signal,
    async setup(scope, { session }) {
      session.append('sandbox/mode', { mode, source: 'delegation' })
      session.append('approval/policy', { policy: 'never', source: 'delegation' })
      session.append('subagent/descriptor', descriptor)
      await scope.get('agentPresets').mount(scope, agentPreset)
    },
  })
  const { agent } = handle
  agent.followup(message(prompt[0].text, { kind: 'user' }))
  const result = agent.whenIdle().then(() => {
    const kind = agent.session.ownEvents().findLast(({ type }) => type === 'turn/end')?.data.reason.kind
    return { output: [], stopReason: ['completed', 'aborted', 'max-tokens'].includes(kind) ? kind : 'error' }
  })
  return { id: agent.id, localAgent: agent, result, dispose: () => (agent.cancel({ kind: 'parent' }), handle.dispose()) }
}

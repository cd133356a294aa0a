// Lets Paoding Desktop reach this host, through the host's own port and login. Every feature lives in the app.
import { randomUUID } from 'node:crypto'
import { mkdirSync, renameSync, rmSync, writeFileSync } from 'node:fs'
import { dirname } from 'node:path'
import { children } from './children.mjs'
import { Link, jsonLines } from './link.mjs'
import { describe, operations } from './operations.mjs'

export const name = 'paoding-bridge'
const PROTOCOL = 1
const SERVICES = ['agents', 'commands', 'connection', 'llm', 'sessionController', 'tools', 'webServer']
const warn = (ctx, error) => ctx.logger.warn(`${name}: ${error?.message ?? error}`)

// An older host will not boot if a row throws or waits for a service, so this one does neither.
export function apply(root, config) {
  root.inject(SERVICES, (ctx) => {
    start(ctx, config).catch((error) => warn(root, error))
  })
}

async function start(ctx, config) {
  let unloaded = false
  const link = new Link(config.offline)
  ctx.effect(() => () => {
    unloaded = true
    link.close()
  })
  const crew = children(ctx, link) // at once, because it guards saved children
  // Other plugins go first: whoever comes second to a name fails, and only we are ready for that.
  await Promise.allSettled([ctx.get('loader')?.await()])
  if (unloaded) return
  const clashes = [
    ...offer('command', config.commands, (spec) => registerCommand(ctx, link, spec)),
    ...offer('tool', config.tools, (spec) => registerTool(ctx, link, spec, config.cutShort)),
  ]
  if (config.refusal && !clashes.some((clash) => clash.name === config.refusal.instead)) turnAway(ctx, link, config.refusal)
  const ops = { ...operations(ctx, link), ...crew.operations, clashes: () => clashes }
  const route = (path, fetch) => ctx.connection.fetch.register({ path, methods: ['POST'], requestBody: 'buffered', fetch })

  route('/api/paoding.op', async (request) => {
    const { op, args } = await request.json()
    return jsonLines(request, async (send, signal) => {
      if (!Object.hasOwn(ops, op)) throw new Error(`unknown operation ${op}`)
      return ops[op](args, { send: (item) => send({ item }), signal })
    })
  })
  route('/api/paoding.link', async (request) => {
    const wanted = await request.json()
    return jsonLines(request, async (send, signal) => {
      if (link.isStale(wanted.pid)) {
        link.close()
        await new Promise(setImmediate) // its children are abandoned first
      }
      const sessions = ops.sessions()
      const closed = link.open((item) => send({ item }), signal, wanted.pid)
      const listeners = relay(ctx, link, wanted)
      link.send({ kind: 'hello', clashes, sessions, hasTools: Boolean(config.tools) })
      await closed
      for (const stop of listeners) stop()
      crew.abandon()
    })
  })
  ctx.effect(() => announce(ctx, config))
}

/** Returns those whose name is taken. */
function offer(kind, specs, register) {
  return (specs ?? []).flatMap((spec) => {
    try {
      register(spec)
      return []
    } catch {
      return [{ kind, name: spec.name }]
    }
  })
}

function registerCommand(ctx, link, spec) {
  ctx.commands.register({
    ...spec,
    async handler({ agent, rawInput, signal }) {
      const call = { kind: 'command', name: spec.name, input: rawInput, session: describe(ctx, agent) }
      const { text, failed } = await link.call(call, signal)
      return { kind: failed ? 'error' : 'success', text }
    },
  })
}

function registerTool(ctx, link, spec, cutShort) {
  ctx.tools.register({
    ...spec,
    isConcurrencySafe: () => true,
    output: { schema: { type: 'string' }, render: (_args, text) => [{ type: 'text', text }] },
    async execute(input, { agent, signal }) {
      const call = { kind: 'tool', name: spec.name, input, session: describe(ctx, agent) }
      const { text, failed } = await link.call(call, signal, cutShort)
      if (failed) throw new Error(text)
      return text
    },
  })
}

/** Only while the agent has the other tool and the app is there to serve it. Under `run_code`, it has them all. */
function turnAway(ctx, link, { tools, instead, text }) {
  const hasOther = (agent) => agent?.session.requestHeader()?.tools?.some(({ name }) => [instead, 'run_code'].includes(name))
  ctx.tools.guard(({ agent, name }) => (tools.includes(name) && link.isOpen && hasOther(agent) ? text : undefined))
}

/** Passes on the session events and host signals that the app asked for. It only listens, so it answers nothing. */
function relay(ctx, link, { events, signals }) {
  // A fault in a listener must not reach the agent that raised the event.
  const on = (event, listener) => ctx.on(event, (...args) => {
    try {
      listener(...args)
    } catch (error) {
      warn(ctx, error)
    }
  })
  return [
    on('agent/status', ({ agent }) => link.send({ kind: 'status', session: describe(ctx, agent) })),
    on('session/event', (session, { type, data }) => {
      if (events.includes(type)) link.send({ kind: 'event', sessionId: session.id, type, data })
    }),
    ...signals.map((signal) => on(signal, () => link.send({ kind: 'signal', name: signal }))),
  ]
}

/** The file by which the app finds this host. A reloaded bridge takes a new name, so it cannot lose the old one's race. */
function announce(ctx, { profile }) {
  const file = ctx.get('dshHomePath')('paoding-desktop', 'hosts', `${process.pid}-${randomUUID()}.json`)
  const login = ctx.connection.authenticatedUrl(`http://127.0.0.1:${ctx.webServer.port}`)
  mkdirSync(dirname(file), { recursive: true, mode: 0o700 })
  writeFileSync(`${file}.tmp`, JSON.stringify({ format: PROTOCOL, pid: process.pid, profile, login }), { mode: 0o600 })
  renameSync(`${file}.tmp`, file)
  return () => rmSync(file, { force: true })
}

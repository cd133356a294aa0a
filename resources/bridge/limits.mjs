// Holding the app's children to what they were given.
import { randomUUID } from 'node:crypto'

const MARK = 'paoding-'
const SWARM_LABEL = 'Swarm · '
const ENDED = 'This child has ended. Use subagent_control, or start a new one.'

/** It tells a saved child from the host's own, with nothing to remember across a restart. */
export const newChildId = () => MARK + randomUUID()

/**
 * The host would resume a saved child with all its preset's tools, and with a permission that its caller may have lost.
 * So one of ours comes to life only while `isWanted` by the app, which sets the first right and checks the second.
 */
export function keepEnded(ctx, isWanted) {
  ctx.on('agent/created', ({ agent }) => {
    if (!isWanted(agent) && (agent.id.startsWith(MARK) || isOursUnmarked(ctx, agent.session))) throw new Error(ENDED)
  })
  // The host words that refusal as "unavailable". This tells the model what to do instead.
  ctx.tools.guard(({ name, arguments: args }) =>
    name === 'send_message' && String(args?.agent_id).startsWith(MARK) && !ctx.agents.get(args.agent_id) ? ENDED : undefined)
}

/** A child saved by Paoding Desktop 0.1.0 is known by its label: a slice's, or one that only routed calls gave. */
function isOursUnmarked(ctx, session) {
  const events = session.header.origin === 'subagent' ? session.ownEvents() : []
  const label = events.find(({ type }) => type === 'subagent/descriptor')?.data.label
  if (!label || !events.some(({ type }) => type === 'turn/start')) return false
  const calls = (ctx.agents.get(session.header.parentSession)?.session.ownEvents() ?? [])
    .filter(({ type, data }) => ['tool/call', 'tool/ptc-dispatch-start'].includes(type) && described(data) === label)
  return label.startsWith(SWARM_LABEL) || (calls.length > 0 && calls.every(({ data }) => data.name === 'subagent_routed'))
}

function described({ arguments: args }) {
  try {
    return (typeof args === 'string' ? JSON.parse(args) : args).description.trim()
  } catch {
    return undefined
  }
}

// The host's `restrict` cannot name a tool that is absent, or that joins the agent's own scope later.
export function withhold(agent, names) {
  agent.ctx.tools.guard(({ name }) => (names.includes(name) ? `${name} is not one of this agent's tools` : undefined))
  agent.ctx.on('system-prompt/assemble', async (_, __, next) => {
    const prompt = await next(), given = ({ name }) => !names.includes(name.replace(/^tool:/, ''))
    return { ...prompt, tools: prompt.tools.filter(given), sections: prompt.sections.filter(given) }
  })
}

// Written by Paoding Desktop. Holds each agent on a preset to its own tools and prompt text.
//   main   {allow, deny}: tool names, where * and ? are wildcards
//   roles  [{name, allow, deny?, persona?}]: children that run on this same preset
//   delegates [{name, label?}]: the role tools, with their display names
//   short  whether to use the shorter wording; `shorten` and its table are appended to this file
// Names are matched on every request, so an MCP server may come and go.
export const name = 'paoding-team'
export const inject = ['systemPrompt', 'tools']

const PERSONA = 'deployment:persona-prefix'
const ROLE_TAG = /^\[\[paoding-role:([\w-]+)\]\]/
const FORK_PROVIDER = /^paoding-fork-([\w-]+)$/
const RESOURCE_TOOLS = ['list_mcp_resources', 'list_mcp_resource_templates', 'read_mcp_resource']
const REPORT_INSTRUCTION = /^Your parent agent id is "[^"]*"\. .*send_message\(/

function matcher(patterns = []) {
  const source = (pattern) => pattern.replace(/[^\w*?]/g, '\\$&').replace(/\?/g, '.').replace(/\*+/g, '.*')
  const any = new RegExp(`^(?:${patterns.map(source).join('|')})$`)
  return (tool) => any.test(tool)
}

function compile({ allow, deny, ...rest }) {
  const allowed = matcher(allow), denied = matcher(deny)
  // structured_output is no ability: it is how a workflow's child hands in its answer.
  return { ...rest, has: (tool) => tool === 'structured_output' || (allowed(tool) && !denied(tool)) }
}

// A `tool:` text belongs to the tool of that name, or to a family: tool:jobs to job_list and its kin.
function explainsOnlyHiddenTools(name, tools, rule) {
  const subject = /^tool:([^:]+)/.exec(name)?.[1]
  if (!subject) return false
  const owners = tools.includes(subject) ? [subject] : tools.filter((tool) => tool.includes(subject.replace(/s$/, '')))
  return owners.length > 0 && !owners.some(rule.has)
}

export function apply(ctx, config) {
  const main = compile(config.main), nobody = compile({})
  const roles = new Map((config.roles ?? []).map((role) => [role.name, compile(role)]))
  const labels = new Map((config.delegates ?? []).map(({ name, label }) => [name, label]))
  const views = new WeakMap() // agent -> what its last request showed it

  const isChild = (agent) => agent?.session.header.origin === 'subagent'

  function ruleFor(agent, sections) {
    if (!isChild(agent)) return main
    // A swarm's slice that cannot have its role's preset brings the role's rule along.
    if (agent.options.paodingRole) return compile(agent.options.paodingRole)
    const provider = () => agent.session.ownEvents().find((event) => event.type === 'subagent/descriptor')?.data.provider
    const role = ROLE_TAG.exec(sections.find((section) => section.name === PERSONA)?.text ?? '')
      ?? FORK_PROVIDER.exec(provider() ?? '')
    // A saved child can outlive its role. It must not come back with someone else's tools.
    return role ? roles.get(role[1]) ?? nobody : main
  }

  function viewOf(rule, tools) {
    const given = tools.filter(rule.has)
    const hasServer = (server) => rule.has(`mcp__${server}__*`) || given.some((tool) => tool.startsWith(`mcp__${server}__`))
    return { rule, hasServer }
  }

  const lastView = (agent) => views.get(agent) ?? viewOf(isChild(agent) ? nobody : main, [])

  function trimSection(section, { rule, hasServer }) {
    if (section.name === PERSONA) return { ...section, text: rule.persona ?? section.text.replace(ROLE_TAG, '') }
    if (section.name.startsWith('mcp:')) return hasServer(section.name.slice(4)) ? section : []
    if (section.name !== 'mcp-resource-servers') return section
    const list = /\[".*"\]/.exec(section.text)?.[0], servers = JSON.parse(list ?? '[]').filter(hasServer)
    if (!servers.length || !RESOURCE_TOOLS.some(rule.has)) return []
    return { ...section, text: section.text.replace(list, JSON.stringify(servers)) }
  }

  ctx.on('system-prompt/assemble', async (_, { agent }, next) => {
    const prompt = await next(), tools = prompt.tools.map((tool) => tool.name)
    const rule = ruleFor(agent, prompt.sections), view = viewOf(rule, tools)
    if (agent) views.set(agent, view)
    const wanted = ({ name }) => !explainsOnlyHiddenTools(name, tools, rule)
    const cwd = agent && (ctx.get('workingDirectory')?.get(agent.session) ?? agent.session.header.cwd)
    const trimmed = {
      ...prompt,
      tools: prompt.tools.filter((tool) => rule.has(tool.name)),
      sections: prompt.sections.filter(wanted).flatMap((section) => trimSection(section, view)),
      contexts: prompt.contexts.filter(wanted),
      // The host's templates have no escape for "{{", but it does not rescan a variable's value.
      variables: { ...prompt.variables, paoding_braces: '{{', cwd: cwd ?? prompt.variables.cwd ?? '.' },
    }
    return config.short ? shorten(trimmed, (tool) => labels.has(tool)) : trimmed
  }, { prepend: true })

  // Hiding a tool does not stop a model that calls it anyway.
  ctx.tools.guard(({ agent, name, arguments: args }) => {
    if (!agent) return undefined
    const { rule, hasServer } = lastView(agent)
    if (!rule.has(name)) return `${name} is not one of this agent's tools`
    if (RESOURCE_TOOLS.includes(name) && !hasServer(args?.server)) return `${args?.server} is not one of this agent's MCP servers`
    return undefined
  })

  // Two instructions about tools arrive as messages, not as prompt sections.
  ctx.on('agent/pre-step', async ({ agent }, next) => {
    const step = await next(), { rule } = lastView(agent)
    if (!step.messages) return step
    const isUseless = (block) => !rule.has('send_message') && isChild(agent) && REPORT_INSTRUCTION.test(block.text ?? '')
    const messages = step.messages
      .filter((message) => rule.has('skill') || message.source?.kind !== 'skill-catalog')
      .map((message) => message.content.some(isUseless)
        ? { ...message, content: message.content.filter((block) => !isUseless(block)) }
        : message)
    return { ...step, messages }
  }, { prepend: true })

  // A role's display name titles its delegations.
  ctx.on('tools/pre-execute', (call, next) => {
    const label = labels.get(call.name), description = call.arguments?.description
    if (label && typeof description === 'string' && !description.startsWith(label)) {
      Reflect.set(call, 'arguments', { ...call.arguments, description: `${label} · ${description}` })
    }
    return next()
  })
}


// Swaps the host's texts for the shorter ones in WORDING, each only while the original is the one it was written for.
// The result depends on nothing but its input, so the provider's prefix cache keeps hitting.
const unmatched = new Set()

function fingerprint(text) {
  return process.getBuiltinModule('node:crypto').createHash('sha256').update(text).digest('hex').slice(0, 10)
}

// The doctor reads this file to say which texts this host has changed.
function noteUnmatched(place) {
  if (unmatched.has(place)) return
  unmatched.add(place)
  const file = new URL(`${import.meta.url.split('?')[0]}.unmatched`)
  process.getBuiltinModule('node:fs').appendFile(file, `${place}\n`, () => {})
}

function shorten(prompt, isRole) {
  const given = new Set(prompt.tools.map((tool) => tool.name)), shared = new Set()

  function reword(place, original) {
    if (!original || !Object.hasOwn(WORDING, place)) return original
    for (const entry of WORDING[place]) {
      const varies = new RegExp(entry.varies ?? '^')
      if (!entry.for.includes(fingerprint(original.replace(varies, '')))) continue
      if (entry.once) shared.add(entry.once)
      const sentences = original.split(/(?<=\.) (?=[A-Z])/)
      const text = entry.text.replace(/<(?:v|(\d+)(?:-(\d+))?)>/g, (_, first, last) =>
        first ? sentences.slice(first - 1, last ?? first).join(' ') : varies.exec(original)?.[0] ?? '')
      return [text, ...Object.entries(entry.with ?? {}).flatMap(([tool, more]) => given.has(tool) ? more : [])].join(' ')
    }
    noteUnmatched(place)
    return original
  }

  // Only descriptions change: never a name, a type, an enum or a required list.
  function rewordSchema(place, schema) {
    const result = { ...schema }, description = reword(place, schema.description)
    if (description !== schema.description) description ? result.description = description : delete result.description
    return withChildren(place, result)
  }

  function withChildren(place, schema) {
    const result = { ...schema }
    if (schema.items?.properties) result.items = withChildren(place, schema.items)
    if (schema.properties) {
      const entries = Object.entries(schema.properties)
      result.properties = Object.fromEntries(entries.map(([key, value]) => [key, rewordSchema(`${place}.${key}`, value)]))
    }
    return result
  }

  const tools = prompt.tools.map((tool) => {
    const place = isRole(tool.name) ? '<role>' : tool.name
    if (!Object.keys(WORDING).some((key) => key.split('.')[0] === place)) return tool
    return { ...tool, description: reword(place, tool.description), parameters: withChildren(place, tool.parameters) }
  })
  const sections = prompt.sections.map((section) => {
    const place = section.name.startsWith('tool:') && isRole(section.name.slice(5)) ? 'tool:<role>' : section.name
    return { ...section, text: reword(place, section.text) }
  })
  return { ...prompt, tools, sections: [...sections, { name: 'paoding:delegation', text: [...shared].join(' ') }] }
}

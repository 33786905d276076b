import { closest } from 'fastest-levenshtein'
import { argumentsOf, takesArgument } from '../server/input-schema.ts'
import type { Server } from '../server/server.ts'
import type { ToolCall } from '../server/server-instrument.ts'
import { companionsOf } from './companions.ts'
import type { MappedOptions } from './options.ts'

/** A tool that the lab file names at `key`, and the arguments that values are put into. */
type Use = ToolCall & { readonly key: string; readonly args: readonly string[] }

export function usesOf({ parameters, detectors, imager, stop }: MappedOptions): Use[] {
  const uses: Use[] = []

  for (const [name, { set, read }] of Object.entries(parameters)) {
    if (set) uses.push({ ...set, key: `parameters.${name}.set`, args: [set.arg] })
    if (read) uses.push({ ...read, key: `parameters.${name}.read`, args: [] })
  }
  for (const [name, { trigger, countTime, read }] of Object.entries(detectors)) {
    const key = `detectors.${name}`
    const [tool, args] = [countTime?.tool, countTime ? [countTime.arg] : []]
    uses.push({ ...trigger, key: `${key}.trigger`, args: tool ? [] : args })
    if (tool) uses.push({ tool, with: countTime?.with ?? {}, key: `${key}.countTime`, args })
    if (read.tool) uses.push({ tool: read.tool, with: read.with, key: `${key}.read`, args: [] })
  }
  for (const [key, scan] of Object.entries({ imager, 'imager.lineScan': imager?.lineScan })) {
    if (scan) uses.push({ ...scan, key, args: Object.values(scan.args).flatMap((it) => it ?? []) })
  }
  if (stop && 'tool' in stop) uses.push({ ...stop, key: 'stop', args: [] })
  return uses
}

/** The first thing in the lab file that doesn't fit the server's tools, beginning with its key. */
export function misfitOf(server: Server, options: MappedOptions): string | undefined {
  const { parameters } = options
  const companions = new Map(
    Object.keys(parameters).map((name) => {
      return [`parameters.${name}.set`, companionsOf(server, parameters, name)]
    }),
  )

  for (const use of usesOf(options)) {
    const others = companions.get(use.key) ?? []
    const unread = others.find(({ name }) => !parameters[name]?.read)
    const problem = unread
      ? `This call also sets ${unread.name}, which needs a "read" so that it can be kept still.`
      : problemWith(server, { ...use, args: [...use.args, ...others.map(({ arg }) => arg)] })
    if (problem) return `${use.key}: ${problem}`
  }
  return undefined
}

function problemWith(server: Server, use: Use): string | undefined {
  const tool = server.tool(use.tool)
  if (!tool) {
    const known = server.tools.map(({ name }) => name)
    const advice = known.length > 0 ? ` Did you mean "${closest(use.tool, known)}"?` : ''
    return `${server.name} has no tool "${use.tool}".${advice}`
  }

  const given = [...Object.keys(use.with), ...use.args.map((path) => path.replace(/\..*/, ''))]
  const unknown = given.find((name) => !takesArgument(tool.schema, name))
  if (unknown) {
    const known = Object.keys(argumentsOf(tool.schema)).join(', ') || 'none'
    return `${use.tool} has no argument "${unknown}". It takes ${known}.`
  }

  const { required } = tool.schema
  const missing = Array.isArray(required) && required.find((name) => !given.includes(name))
  if (missing) return `${use.tool} also needs "${missing}". Give it under "with".`

  const isRefused = use.args.length === 0 && tool.input.safeParse(use.with).error
  return isRefused ? `${isRefused.issues[0]?.message}.` : undefined
}

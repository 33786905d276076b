/** The environment differs from one launch to the next, so an unset variable shuts no lab. */
import { asObject, type Json, type JsonObject } from '../../../common/json.ts'
import { nameOf } from '../../../common/yaml/problems.ts'
import { unsetVariablesIn } from '../../../common/yaml/variables.ts'
import type { Source } from '../../../common/yaml/yaml-source.ts'
import { instrumentOf } from '../../executor/lab-parameter.ts'
import { type Fault, partOf } from '../fault.ts'

type Path = Fault['path']

/** `standIn` is what the file's reader is given in its place. */
type Part = Omit<Fault, 'message'> & { readonly standIn?: Json }

const INSTRUMENTS = ['instruments', 'mcpServers', 'remoteAgents']

/** Each works or fails as a whole. */
const SERVICES: Readonly<Record<string, string>> = {
  webhook: 'The webhook',
  traces: 'The sending of traces',
  embeddings: 'Search by meaning',
  reranker: 'The reranker',
  a2a: "The lab's agent",
  'web.search': 'web.search',
  'web.read': 'web.read',
}

/** The file without each part that needs an unset variable. One anywhere else is left, to be refused. */
export function withoutUnsetParts(source: Source): { source: Source; faults: Fault[] } {
  const written = structuredClone(source.written)
  const faults: Fault[] = []

  for (const { standIn, ...part } of partsOf(source.written)) {
    const holder = valueAt(written, part.path.slice(0, -1)) as Record<string, Json | undefined>
    const key = String(part.path.at(-1))
    const [unset] = unsetIn(holder?.[key], part.path)
    if (!unset) continue

    const isDisabled = asObject(holder[key]).disabled === true
    if (standIn === undefined || isDisabled) delete holder[key]
    else holder[key] = standIn

    const problem = `The environment variable ${unset.name} is not set. Set it, and restart Fiducial.`
    const { message } = source.errorAt(unset.path, `${nameOf(unset.path)}: ${problem}`)
    if (!isDisabled) faults.push({ ...part, message })
  }
  return { source: { ...source, written }, faults }
}

function partsOf(lab: JsonObject): Part[] {
  const instruments = INSTRUMENTS.flatMap((section) =>
    Object.entries(asObject(lab[section])).map(([name, entry]): Part => {
      const standIn = { driver: asObject(entry).driver }
      return { path: [section, name], ...partOf(name, lab), standIn }
    }),
  )
  const limits = ['limits', 'maxStep'].flatMap((section) =>
    Object.keys(asObject(lab[section])).flatMap((id) => {
      const limited = instruments.find(({ part }) => part === instrumentOf(id))
      return limited ? { ...limited, path: [section, id], standIn: undefined } : []
    }),
  )
  const services = Object.entries(SERVICES).map(([key, part]) => {
    return { path: key.split('.'), part, instruments: [] }
  })
  const models = Array.isArray(lab.models) ? lab.models.map(modelPart) : []
  return [...instruments, ...limits, ...services, ...models]
}

/** It keeps its place and its name, so that whoever asks it is told why it doesn't answer. */
function modelPart(entry: Json, index: number): Part {
  const model = String(asObject(entry).model).replace(/[${}]/g, '')
  const standIn = { provider: 'ollama', model, price: { input: 0, output: 0 } }
  return { path: ['models', index], part: `The model ${model}`, instruments: [], standIn }
}

function unsetIn(value: Json | undefined, path: Path): { name: string; path: Path }[] {
  if (typeof value === 'string') return unsetVariablesIn(value).map((name) => ({ name, path }))

  const items = Array.isArray(value) ? [...value.entries()] : Object.entries(asObject(value))
  return items.flatMap(([key, item]) => unsetIn(item, [...path, key]))
}

function valueAt(lab: JsonObject, [section]: Path): Json | undefined {
  return section === undefined ? lab : lab[section]
}

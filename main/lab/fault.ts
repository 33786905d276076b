import { asObject, type JsonObject } from '../../common/json.ts'

/** A mistake in the lab file that concerns one part of the lab. The rest opens without that part. */
export type Fault = {
  /** Where it stands, such as `['limits', 'scope.z']`. */
  readonly path: readonly (string | number)[]
  /** What is out of use, as the subject of a sentence. */
  readonly part: string
  /** Those that refuse every call. Stop and the safe state still reach them. */
  readonly instruments: readonly string[]
  /** The parameter whose safe value is the mistake. That one is never sent. */
  readonly safeValueOf?: string
  /** It names the file and the line. */
  readonly message: string
}

/** A mapped instrument takes its server with it, whose own tools could move it past any limit. */
export function partOf(name: string, lab: JsonObject): Pick<Fault, 'part' | 'instruments'> {
  const { server } = asObject(asObject(lab.instruments)[name])
  return { part: name, instruments: typeof server === 'string' ? [name, server] : [name] }
}

export function describeFault({ part, message }: Fault): string {
  return `${part} is out of use. ${message}`
}

export function faultAt(faults: readonly Fault[], ...path: Fault['path']): Fault | undefined {
  return faults.find((fault) => path.every((key, at) => String(fault.path[at]) === String(key)))
}

import type { JsonObject } from '../../../../common/json.ts'
import type { ToolRequest } from '../../../store/message-records.ts'
import { isObjectText } from '../call-arguments.ts'
import { requestsOf } from '../call-requests.ts'
import type { Aliases } from '../tool-names.ts'
import type { CallPiece } from './chunk.ts'

type Call = {
  readonly index: number | undefined
  id: string
  name: string
  arguments: string
  extra: JsonObject
}

/**
 * Joins the streamed pieces of a reply's calls. OpenAI tells calls apart by `index`. Other servers
 * leave it out or always send 0, and their ids may be missing or all the same.
 */
export function gatherCalls(pieces: readonly CallPiece[], names: Aliases): ToolRequest[] {
  const calls: Call[] = []

  for (const piece of pieces.map(asCall)) {
    const call = continuedBy(piece, calls)
    if (call) extend(call, piece)
    else calls.push(piece)
  }

  const asked = calls
    .filter((call, position) => !isBlank(call) && !echoes(call, calls.slice(0, position)))
    .map((call) => ({ ...call, input: call.arguments }))
  return requestsOf(asked, names)
}

function asCall({ index, id, type: _type, function: named, ...extra }: CallPiece): Call {
  const input = named?.arguments ?? ''

  return {
    index: index ?? undefined,
    id: id ?? '',
    name: named?.name ?? '',
    arguments: typeof input === 'string' ? input : JSON.stringify(input),
    extra: Object.fromEntries(Object.entries(extra).filter(([, value]) => value !== null)),
  }
}

function continuedBy(piece: Call, calls: readonly Call[]): Call | undefined {
  const atIndex = calls.filter((call) => piece.index === undefined || call.index === piece.index)
  const call = atIndex.findLast(({ id }) => id !== '' && id === piece.id) ?? atIndex.at(-1)
  if (!call?.name || !piece.name) return call

  // A name opens a call, except on servers that repeat it with each piece.
  const repeated = piece.name === call.name && (!piece.id || piece.id === call.id)
  return repeated && !isObjectText(call.arguments) ? call : undefined
}

function extend(call: Call, piece: Call): void {
  call.id ||= piece.id
  call.name ||= piece.name
  call.arguments += piece.arguments
  call.extra = { ...call.extra, ...piece.extra }
}

function isBlank(call: Call): boolean {
  return !call.name && !call.arguments
}

/** A server that closes a call by sending its name, or all of it, again has asked only once. */
function echoes(call: Call, earlier: readonly Call[]): boolean {
  return earlier.some(
    (other) =>
      other.index === call.index &&
      other.name === call.name &&
      (call.id
        ? call.id === other.id && (!call.arguments || call.arguments === other.arguments)
        : !call.arguments),
  )
}

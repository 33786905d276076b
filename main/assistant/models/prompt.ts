/** A fitted conversation, with all done to it that is the same for every protocol. */
import type { JsonObject } from '../../../common/json.ts'
import type { AssistantMessage, ToolRequest } from '../../store/message-records.ts'
import { validArguments } from './call-arguments.ts'
import { derivedId, uniqueIds } from './call-ids.ts'
import type { Context } from './context/fit-context.ts'
import type { Content, Turn } from './context/turns.ts'
import type { FramePicture, ModelRequest, ToolOffer } from './model.ts'
import { type InputKeys, inputKeysOf } from './schemas/input-keys.ts'
import { type Aliases, toolNames } from './tool-names.ts'

/** Every service takes an id of this form. */
const PORTABLE_ID = /^[\w-]{1,40}$/

/** A text is never blank. */
export type Part =
  | { readonly kind: 'text'; readonly text: string }
  | ({ readonly kind: 'image' } & Pick<FramePicture, 'mediaType' | 'base64'>)

export type AnsweredCall = {
  readonly id: string
  readonly name: string
  /** A JSON object, as text. */
  readonly arguments: string
  readonly extra?: JsonObject
  readonly result: string
  /** The result's frames. */
  readonly shown: readonly Part[]
}

/** It has `extra`, as do its calls, only for the model that wrote it. */
export type Exchange = {
  readonly kind: 'exchange'
  readonly text: string
  readonly extra?: JsonObject
  readonly calls: readonly AnsweredCall[]
}

export type Passage = { readonly kind: 'prompt'; readonly parts: readonly Part[] } | Exchange

export type Prompt = {
  readonly instructions: string
  /** Under the names that the model knows them by. */
  readonly tools: readonly ToolOffer[]
  readonly names: Aliases
  /** By a tool's own name, for those whose inputs go under other keys. */
  readonly keys: ReadonlyMap<string, InputKeys | undefined>
  readonly passages: readonly Passage[]
}

export type Audience = {
  /** What stands for each frame. */
  readonly frames: ReadonlyMap<number, readonly Part[]>
  /** What one service attached to its reply, or packed into an id, another may reject. */
  wrote(reply: AssistantMessage): boolean
}

export function promptOf(
  { instructions, tools }: Pick<ModelRequest, 'instructions' | 'tools'>,
  { turns, tools: offered }: Pick<Context, 'turns' | 'tools'>,
  audience: Audience,
): Prompt {
  // A model may call a tool directly that it was given only by name.
  const names = toolNames([...tools, ...offered].map((tool) => tool.name))
  const keys = new Map(offered.map(({ name, schema }) => [name, inputKeysOf(schema)]))
  const uniqueId = uniqueIds()
  const shownIn = ({ frames }: Content) => frames.flatMap((id) => audience.frames.get(id) ?? [])

  function passageOf(turn: Turn): Passage {
    if (turn.kind === 'prompt') {
      return { kind: 'prompt', parts: [...textParts(turn.text), ...shownIn(turn)] }
    }

    const own = audience.wrote(turn.reply)
    const calls = turn.results.map(({ request, ...result }) => ({
      id: uniqueId(own || PORTABLE_ID.test(request.id) ? request.id : derivedId(request.id)),
      name: names.forModel(request.tool),
      arguments: validArguments(
        keys.get(request.tool)?.forModel(request.arguments) ?? request.arguments,
      ),
      extra: own ? request.extra : undefined,
      result: result.text,
      shown: shownIn(result),
    }))
    const extra = own ? turn.reply.extra : undefined
    return { kind: 'exchange', text: turn.reply.text, extra, calls }
  }

  return {
    instructions,
    names,
    keys,
    tools: offered.map(({ name, description, schema }) => {
      return { name: names.forModel(name), description, schema: keys.get(name)?.schema ?? schema }
    }),
    passages: joinPrompts(turns.map(passageOf).filter((passage) => !isEmpty(passage))),
  }
}

/** A call in answer to a prompt, with the keys that its tool has. */
export function withOwnKeys(request: ToolRequest, { keys }: Prompt): ToolRequest {
  const input = keys.get(request.tool)?.fromModel(request.arguments)
  return input ? { ...request, arguments: input } : request
}

export function textParts(text: string): Part[] {
  return text.trim() ? [{ kind: 'text', text }] : []
}

export function dataUrl({ mediaType, base64 }: Extract<Part, { kind: 'image' }>): string {
  return `data:${mediaType};base64,${base64}`
}

/** What is said between two replies is one message. */
function joinPrompts(passages: readonly Passage[]): Passage[] {
  const joined: Passage[] = []

  for (const passage of passages) {
    const last = joined.at(-1)
    if (last?.kind === 'prompt' && passage.kind === 'prompt') {
      joined[joined.length - 1] = { kind: 'prompt', parts: [...last.parts, ...passage.parts] }
    } else {
      joined.push(passage)
    }
  }
  return joined
}

function isEmpty(passage: Passage): boolean {
  return passage.kind === 'prompt'
    ? passage.parts.length === 0
    : passage.calls.length === 0 && !passage.text.trim()
}

import type { Recipient } from '../../common/yaml/typed-input.ts'

export type Command =
  | { readonly kind: 'help' }
  | { readonly kind: 'call' | 'run'; readonly name: string; readonly input: unknown }

export function isCommand(text: string): boolean {
  // A path, such as /data/run3.tif, is the start of a message.
  return /^\/\w*(\s|$)/.test(text.trimStart())
}

export async function parseCommand(text: string, lab?: Recipient['lab']): Promise<Command> {
  const [, word = '', name = '', input = ''] = /^\/(\w*)\s*([^\s{]*)(.*)$/s.exec(text.trim()) ?? []
  const kind = word.toLowerCase()

  if (kind === 'help') return { kind }
  if (kind !== 'call' && kind !== 'run') {
    throw new Error(`There is no command /${word}. /help lists them.`)
  }
  if (!name) {
    throw new Error(`/${kind} needs a ${kind === 'call' ? 'tool' : 'workflow'}. /help lists them.`)
  }
  return { kind, name, input: await parseInput(input, lab && { name, lab }) }
}

async function parseInput(text: string, recipient: Recipient | undefined): Promise<unknown> {
  if (text.trim() === '') return {}

  const { parseTypedInput } = await import('../../common/yaml/typed-input.ts')
  return parseTypedInput(text, 'The input', recipient)
}

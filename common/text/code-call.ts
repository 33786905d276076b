import { isJsonObject, type Json } from '../json.ts'

export type CallCode = { readonly lines: readonly string[]; readonly isSandboxed: boolean }

const SOURCE_KEYS = new Map([
  ['run_python', 'code'],
  ['run_command', 'command'],
])

/** The code that a call runs, for the console and the terminal to show. */
export function codeOf({ tool, sent }: { tool: string; sent: Json }): CallCode | undefined {
  const key = SOURCE_KEYS.get(tool)
  if (!key || !isJsonObject(sent)) return undefined

  return {
    lines: String(sent[key]).trimEnd().split('\n'),
    isSandboxed: sent.requireSandbox === true,
  }
}

/** What an operator must know before saying yes. */
export function reachOf({ isSandboxed }: CallCode): string {
  return isSandboxed
    ? 'Sandboxed: no network, no devices, and it can write only in the workspace.'
    : 'Not sandboxed: it can do all that you can, with your files, the network and the instruments.'
}

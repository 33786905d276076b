/** The name in a message that begins `/skill NAME`. The engine and the composer must agree on it. */
export function skillAskedFor(message: string): string | undefined {
  return /^\s*\/skill\s+([^\s,:]+)/i.exec(message)?.[1]?.toLowerCase()
}

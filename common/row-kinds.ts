/** The kinds of row that the store keeps and the console mirrors. Each is the name of a table. */
export const ROW_KINDS = [
  'runs',
  'checkpoints',
  'messages',
  'inbox',
  'calls',
  'questions',
  'grants',
  'measurements',
  'frames',
  'remarks',
  'boardWrites',
] as const

export type RowKind = (typeof ROW_KINDS)[number]

/** An object with an entry for each kind of row. The caller sees to it that each is of its kind. */
export function byKind<Entries extends Record<RowKind, unknown>>(
  entryOf: (kind: RowKind) => unknown,
): Entries {
  return Object.fromEntries(ROW_KINDS.map((kind) => [kind, entryOf(kind)])) as Entries
}

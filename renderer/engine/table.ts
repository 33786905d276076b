/** `asOf` is the sequence number up to which this copy is known to be current. */
export type Held<Row> = Row & { readonly asOf: number }

type Page<Row> = readonly (Held<Row> | undefined)[]

const PAGE_IDS = 256

/** Rows in order of id. It never changes: a new table shares every page that has no news. */
export class Table<Row extends { readonly id: number }> {
  readonly size: number
  readonly #pages: readonly (Page<Row> | undefined)[]
  /** What the last pruning left. */
  readonly #prunedTo: number

  constructor(pages: readonly (Page<Row> | undefined)[] = [], size = 0, prunedTo = 0) {
    this.#pages = pages
    this.size = size
    this.#prunedTo = prunedTo
  }

  get(id: number): Held<Row> | undefined {
    return this.#pages[Math.floor(id / PAGE_IDS)]?.[id % PAGE_IDS]
  }

  has(id: number): boolean {
    return this.get(id) !== undefined
  }

  values(): Held<Row>[] {
    return this.filter(() => true)
  }

  filter(test: (row: Row) => boolean): Held<Row>[] {
    const found: Held<Row>[] = []
    for (const page of this.#pages) {
      for (const row of page ?? []) if (row && test(row)) found.push(row)
    }
    return found
  }

  /** The later copy of a row wins. With no rows it is the same table, so that nothing is redone. */
  with(rows: readonly Held<Row>[]): Table<Row> {
    if (rows.length === 0) return this

    const pages = this.#pages.slice()
    const copies = new Map<number, (Held<Row> | undefined)[]>()
    let { size } = this

    for (const row of rows) {
      const number = Math.floor(row.id / PAGE_IDS)
      const page = copies.get(number) ?? pages[number]?.slice() ?? []
      const known = page[row.id % PAGE_IDS]
      if (known && known.asOf >= row.asOf) continue

      if (!known) size++
      page[row.id % PAGE_IDS] = row
      pages[number] = page
      copies.set(number, page)
    }
    return new Table(pages, size, this.#prunedTo)
  }

  /** Only the rows that `choose` returns, once there are over `most`, and twice what it last left. */
  pruned(most: number, choose: (rows: Held<Row>[]) => readonly Held<Row>[]): Table<Row> {
    if (this.size <= Math.max(most, 2 * this.#prunedTo)) return this

    const kept = new Table<Row>().with(choose(this.values()))
    return new Table(kept.#pages, kept.size, kept.size)
  }
}

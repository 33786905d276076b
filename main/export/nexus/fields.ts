/** NeXus groups and fields, in h5wasm's terms. */
import type { Dataset, Group } from 'h5wasm/node'
import { type DType, pixelArrays } from '../../../common/frames/frame.ts'
import { printable } from '../formats/markup.ts'

export type Attributes = Readonly<Record<string, string | readonly string[] | number | undefined>>

/** These are the letters of Python's struct, not NumPy's: '<f8' would mean float32. */
const HDF5_TYPES: Record<DType, string> = {
  uint8: '<B',
  int8: '<b',
  uint16: '<H',
  int16: '<h',
  uint32: '<I',
  int32: '<i',
  float32: '<f',
  float64: '<d',
}

const BLOCK_VALUES = 1024

export function addGroup(parent: Group, name: string, nexusClass: string): Group {
  return annotate(parent.create_group(name), { NX_class: nexusClass })
}

/** Leaves out what is undefined or empty. */
export function annotate<Target extends Group | Dataset>(target: Target, attributes: Attributes) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === 'number') target.create_attribute(name, value, [], '<i')
    else if (typeof value === 'string' && value) target.create_attribute(name, printable(value))
    else if (typeof value === 'object' && value.length > 0) {
      target.create_attribute(name, value.map(printable))
    }
  }
  return target
}

export function addText(group: Group, name: string, text: string | null | undefined): void {
  if (text) group.create_dataset({ name, data: printable(text) })
}

/** A field of this shape with nothing in it yet. h5wasm can make one only by growing it. */
export function addField(
  group: Group,
  name: string,
  type: DType | { readonly textBytes: number },
  { shape, chunks }: { readonly shape: number[]; readonly chunks: number[] },
): Dataset {
  const storage =
    typeof type === 'string'
      ? { data: new pixelArrays[type](0), dtype: HDF5_TYPES[type] }
      : { data: [], dtype: `S${Math.max(type.textBytes, 1)}`, compression: 'gzip' as const }

  const empty = [0, ...shape.slice(1)]
  const field = group.create_dataset({ name, ...storage, shape: empty, maxshape: shape, chunks })
  field.resize(shape)
  return field
}

/** A field of one dimension, with a value for each row. */
export type List<Row> = { readonly name: string; readonly attributes?: Attributes } & (
  | { readonly type: DType; of(row: Row, index: number): number }
  | { readonly type: 'text'; of(row: Row, index: number): string }
)

/** Writes lists side by side, a block of rows at a time. */
export function addLists<Row>(
  group: Group,
  lists: readonly List<Row>[],
  { count, read }: { readonly count: number; read(): Iterable<Row> },
): void {
  const layout = { shape: [count], chunks: [Math.min(count, BLOCK_VALUES)] }
  const fields = lists.map((list) => {
    const type = list.type === 'text' ? { textBytes: longestText(list.of, read()) } : list.type
    return {
      list,
      field: annotate(addField(group, list.name, type, layout), list.attributes ?? {}),
    }
  })

  let start = 0
  for (const rows of inBlocks(read())) {
    for (const { list, field } of fields) {
      const values = rows.map((row, index) => list.of(row, start + index))
      field.write_slice([[start, start + rows.length]], values.map(storable))
    }
    start += rows.length
  }
}

function storable(value: string | number): string | number {
  return typeof value === 'string' ? printable(value) : value
}

/** Only text of a fixed width can be written in blocks. */
function longestText<Row>(textOf: (row: Row, index: number) => string, rows: Iterable<Row>) {
  let longest = 0
  let index = 0
  for (const row of rows) {
    longest = Math.max(longest, Buffer.byteLength(printable(textOf(row, index++))))
  }
  return longest
}

function* inBlocks<Row>(rows: Iterable<Row>): Generator<Row[]> {
  let block: Row[] = []
  for (const row of rows) {
    if (block.push(row) < BLOCK_VALUES) continue

    yield block
    block = []
  }
  if (block.length > 0) yield block
}

/** Tells readers that these fields run along the signal's first dimension. */
export function alongFirstAxis(lists: readonly { readonly name: string }[]): Attributes {
  return Object.fromEntries(lists.map(({ name }) => [`${name}_indices`, 0]))
}

/** To NXdata these names mean something of their own. */
export const RESERVED = ['title', 'errors', 'offset', 'scaling_factor']

import type { Dataset, Group } from 'h5wasm/node'
import { type Geometry, pixelArrays } from '../../../common/frames/frame.ts'
import { isPyramid } from '../../../common/frames/pyramid.ts'
import type { FrameRecord } from '../../store/records.ts'
import { nameMaker } from '../file-names.ts'
import type { Snapshot } from '../snapshot.ts'
import { TRANSFORM } from '../transform.ts'
import {
  addField,
  addGroup,
  addLists,
  addText,
  alongFirstAxis,
  annotate,
  type List,
  RESERVED,
} from './fields.ts'
import { timeList } from './series-data.ts'

/** Frames of one source, size, type and set of channels. */
export type Stack = {
  readonly key: string
  readonly first: FrameRecord
  readonly ids: number[]
  /** Whether all show the same place. */
  isStill: boolean
}

/** About how much of a plane is in one chunk, and so passes through WebAssembly at once. */
const CHUNK_BYTES = 1024 * 1024

/** A large mosaic is never held whole, and so is left to its TIFF. */
export function stacksOf(snapshot: Snapshot): Stack[] {
  const stacks = new Map<string, Stack>()
  const keyFor = nameMaker()

  for (const id of snapshot.soundFrameIds) {
    const frame = snapshot.store.frames.get(id)
    if (isPyramid(frame)) continue

    const { source, width, height, dtype, channels, geometry } = frame
    const kind = JSON.stringify([source, width, height, dtype, channels, geometry?.unit])
    const stack = stacks.get(kind) ?? begin(keyFor(`frames ${source}`), frame)

    stacks.set(kind, stack)
    stack.ids.push(id)
    stack.isStill &&= JSON.stringify(geometry) === JSON.stringify(stack.first.geometry)
  }
  return [...stacks.values()]
}

function begin(key: string, first: FrameRecord): Stack {
  return { key, first, ids: [], isStill: true }
}

/** A stack as NXdata: each channel is a signal, by frame, row and column. */
export async function addStack(entry: Group, stack: Stack, snapshot: Snapshot): Promise<void> {
  const { first, ids } = stack
  const data = addGroup(entry, stack.key, 'NXdata')
  const lists = listsOf(first.geometry)
  const [rows, columns] = addImageAxes(data, stack)

  const nameFor = nameMaker([...RESERVED, rows, columns, ...lists.map(({ name }) => name)])
  const signals = first.channels.map(nameFor)
  annotate(data, {
    signal: signals[0],
    auxiliary_signals: signals.slice(1),
    axes: ['frame', rows, columns],
    [`${rows}_indices`]: 1,
    [`${columns}_indices`]: 2,
    ...alongFirstAxis(lists),
  })
  addText(data, 'title', `Frames from ${first.source}`)

  function* read() {
    for (const id of ids) yield snapshot.store.frames.get(id)
  }
  addLists(data, lists, { count: ids.length, read })

  for (const [channel, name] of signals.entries()) {
    const shape = [ids.length, first.height, first.width]
    const chunks = [1, rowsPerChunk(first), first.width]
    const field = addField(data, name, first.dtype, { shape, chunks })
    annotate(field, { long_name: first.channels[channel], interpretation: 'image' })

    for (const [index, id] of ids.entries()) {
      writePlane(field, index, first, await snapshot.plane({ ...first, id }, channel))
    }
  }
}

function listsOf(geometry: Geometry | null): List<FrameRecord>[] {
  const transform = Object.entries(geometry ? TRANSFORM : {}).map(
    ([name, of]): List<FrameRecord> => ({
      name,
      type: 'float64',
      attributes: { units: geometry?.unit },
      of: (frame) => (frame.geometry ? of(frame.geometry) : Number.NaN),
    }),
  )
  return [{ name: 'frame', type: 'int32', of: ({ id }) => id }, timeList(), ...transform]
}

/** Stage positions where one pair of axes is true of every frame, and otherwise pixels. */
function addImageAxes(data: Group, { first, isStill }: Stack): [string, string] {
  const { width, height, geometry } = first

  function add(name: string, length: number, { from = 0, step = 1, units = '' } = {}): string {
    const values = Float64Array.from({ length }, (_, index) => from + index * step)
    annotate(data.create_dataset({ name, data: values, dtype: '<d' }), { units })
    return name
  }

  if (!geometry || !isStill || geometry.perColumn.y !== 0 || geometry.perRow.x !== 0) {
    return [add('row', height), add('column', width)]
  }

  const { origin, perColumn, perRow, unit: units } = geometry
  return [
    add('y', height, { from: origin.y, step: perRow.y, units }),
    add('x', width, { from: origin.x, step: perColumn.x, units }),
  ]
}

function writePlane(field: Dataset, index: number, frame: FrameRecord, bytes: Uint8Array): void {
  const { width, height, dtype } = frame
  const pixels = new pixelArrays[dtype](bytes.buffer as ArrayBuffer, 0, width * height)
  const rows = rowsPerChunk(frame)

  for (let top = 0; top < height; top += rows) {
    const bottom = Math.min(top + rows, height)
    const band = pixels.subarray(top * width, bottom * width)
    field.write_slice([[index, index + 1], [top, bottom], []], band)
  }
}

/** Even bands, since a part-filled chunk takes the room of a whole one. */
function rowsPerChunk({ width, height, dtype }: FrameRecord): number {
  const bands = Math.ceil((width * height * pixelArrays[dtype].BYTES_PER_ELEMENT) / CHUNK_BYTES)
  return Math.ceil(height / bands)
}

/** A stack as an OME-Zarr 0.5 image. A plane or a pyramid's piece is one uncompressed chunk. What is missing has none. */
import { closeSync, fdatasync, openSync, writeFileSync } from 'node:fs'
import { mkdir, rm } from 'node:fs/promises'
import { join } from 'node:path'
import { promisify } from 'node:util'
import { type DType, pixelArrays } from '../../../common/frames/frame.ts'
import { pixelSizeOf } from '../../../common/frames/geometry.ts'
import type { Piece } from '../../../common/frames/pyramid.ts'
import { type Conditions, exposureSecondsOf, pixelMicrometres } from '../conditions.ts'
import type { Annotations } from '../ome-xml.ts'
import type { Snapshot } from '../snapshot.ts'
import { Syncs } from '../syncs.ts'
import { writeText } from '../text-file.ts'
import { factsOf, levelsIn, readPlanes } from './planes.ts'
import {
  type Amount,
  isPresent,
  piecesOf,
  type Resolution,
  type Slot,
  type Stack,
} from './stack.ts'

type Axis = { name: string; type: string; unit?: string; scale: number; translation: number }

export async function writeOmeZarr(
  stack: Stack,
  snapshot: Snapshot,
  path: string,
  annotate: () => Annotations,
): Promise<void> {
  for (const level of stack.resolutions.keys())
    await mkdir(join(path, `${level}`), { recursive: true })
  await writeChunks(stack, snapshot, path)

  const axes = axesOf(stack, snapshot)
  const ome = {
    version: '0.5',
    multiscales: [multiscale(stack, axes)],
    omero: omero(stack, snapshot),
  }
  const planes = stack.slots.map((slot) => describePlane(stack, slot, snapshot))
  const { missing: _, ...annotations } = annotate()
  const began = new Date(stack.began).toISOString()
  const attributes = { ome, fiducial: { ...annotations, began, planes } }

  for (const [level, resolution] of stack.resolutions.entries()) {
    await writeNode(join(path, `${level}`), arrayOf(stack, resolution, axes))
  }
  await writeNode(path, { node_type: 'group', attributes })
}

function writeNode(folder: string, node: object): Promise<void> {
  return writeText(join(folder, 'zarr.json'), [JSON.stringify({ zarr_format: 3, ...node }), '\n'])
}

async function writeChunks(stack: Stack, snapshot: Snapshot, path: string): Promise<void> {
  const syncs = new Syncs()

  const fileOf = ({ t, c, z }: Slot, { level, row, column }: Piece) => {
    return join(path, `${level}`, ['c', t, c, z, row, column].join('.'))
  }

  await readPlanes(stack, snapshot, async (slot, piece, bytes) => {
    const chunk = openSync(fileOf(slot, piece), 'wx')
    try {
      writeFileSync(chunk, bytes)
    } finally {
      await syncs.add(() => promisify(fdatasync)(chunk).finally(() => closeSync(chunk)))
    }
  }).finally(() => syncs.settled())

  // Part of a pyramid may have been written before its damage was found.
  const pieces = stack.resolutions.flatMap((_, level) => piecesOf(stack, level))
  for (const slot of stack.slots.filter(({ missing }) => missing === 'damaged')) {
    for (const piece of pieces) await rm(fileOf(slot, piece), { force: true })
  }
}

/** A flat folder of chunks: nested, each plane would take two folders of its own. */
function arrayOf(
  { first, sizeT, sizeZ, channels }: Stack,
  size: Resolution,
  axes: readonly Axis[],
) {
  const { width, height, tile } = size
  const { dtype } = first
  return {
    node_type: 'array',
    shape: [sizeT, channels.length, sizeZ, height, width],
    data_type: dtype,
    chunk_grid: {
      name: 'regular',
      configuration: { chunk_shape: [1, 1, 1, tile ?? height, tile ?? width] },
    },
    chunk_key_encoding: { name: 'default', configuration: { separator: '.' } },
    fill_value: dtype.startsWith('float') ? 'NaN' : 0,
    codecs: [{ name: 'bytes', configuration: { endian: 'little' } }],
    dimension_names: axes.map(({ name }) => name),
    attributes: {},
  }
}

/** An axis whose scale isn't known has no unit. Version 0.5 can't turn an image, so it is centred. */
function axesOf(stack: Stack, snapshot: Snapshot): Axis[] {
  const { first, interval, zStep } = stack
  const slot = stack.slots.find(isPresent)
  const facts: Conditions = slot ? factsOf(stack, slot, snapshot) : {}
  const { width, height } = slot ? snapshot.store.frames.get(slot.frame) : first
  const inMicrometres = pixelMicrometres(first)
  const pixel = inMicrometres ?? (first.geometry && pixelSizeOf(first.geometry))

  function space(name: string, step: Amount | undefined, at: Amount | undefined, index: number) {
    const unit = step?.unit === 'um' ? 'micrometer' : undefined
    const translation = step && at?.unit === step.unit ? at.value - index * step.value : 0
    return { name, type: 'space', unit, scale: step?.value ?? 1, translation }
  }
  function across(name: 'x' | 'y', size: number) {
    const unit = inMicrometres ? 'um' : (first.geometry?.unit ?? '')
    const step = pixel ? { value: pixel[name] || pixel.x, unit } : undefined
    return space(name, step, facts[name], (size - 1) / 2)
  }

  const unit = interval === undefined ? undefined : 'second'
  return [
    { name: 't', type: 'time', unit, scale: interval ?? 1, translation: 0 },
    { name: 'c', type: 'channel', scale: 1, translation: 0 },
    space('z', zStep, facts.z, slot?.z ?? 0),
    across('y', height),
    across('x', width),
  ]
}

function multiscale({ name, resolutions }: Stack, axes: readonly Axis[]) {
  const datasets = resolutions.map((_, level) => {
    const reduced = axes.map((axis) =>
      ['x', 'y'].includes(axis.name) ? atLevel(axis, level) : axis,
    )
    const coordinateTransformations = [
      { type: 'scale', scale: reduced.map(({ scale }) => scale) },
      { type: 'translation', translation: reduced.map(({ translation }) => translation) },
    ]
    return { path: `${level}`, coordinateTransformations }
  })
  return { name, axes: axes.map(({ name, type, unit }) => ({ name, type, unit })), datasets }
}

/** Each of a level's pixels lies amid those that it is the mean of. */
function atLevel(axis: Axis, level: number): Axis {
  const scale = axis.scale * 2 ** level
  return { ...axis, scale, translation: axis.translation + (scale - axis.scale) / 2 }
}

/** How a viewer is to show it at first. */
function omero(stack: Stack, snapshot: Snapshot) {
  const channels = stack.channels.map(({ name, colour = 'FFFFFF' }, c) => {
    const seen = stack.slots.flatMap((slot) => (slot.c === c && levelsIn(snapshot, slot)) || [])
    const start = seen.reduce((least, { low }) => Math.min(least, low), seen[0]?.low ?? 0)
    const highest = seen.reduce((most, { high }) => Math.max(most, high), start)
    const end = highest > start ? highest : start + 1
    const [min, max] = limitsOf(stack.first.dtype) ?? [start, end]
    return { label: name, color: colour, active: true, window: { min, max, start, end } }
  })
  const rdefs = { defaultT: 0, defaultZ: Math.floor(stack.sizeZ / 2), model: 'color' }
  return { name: stack.name, channels, rdefs }
}

function limitsOf(dtype: DType): [number, number] | undefined {
  const values = 2 ** (8 * pixelArrays[dtype].BYTES_PER_ELEMENT)
  if (dtype.startsWith('float')) return undefined
  return dtype.startsWith('int') ? [-values / 2, values / 2 - 1] : [0, values - 1]
}

function describePlane(stack: Stack, slot: Slot, snapshot: Snapshot) {
  const { t, c, z, frame, missing } = slot
  if (!isPresent(slot)) return { t, c, z, missing }

  const facts = factsOf(stack, slot, snapshot)
  const { seconds, exposure: _, ...position } = facts
  return { t, c, z, frame, seconds, exposureSeconds: exposureSecondsOf(facts), position }
}

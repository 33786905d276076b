/** A stack as an OME-Zarr 0.5 image. A plane is one uncompressed chunk, and a missing one has none. */
import { closeSync, fdatasync, openSync, writeFileSync } from 'node:fs'
import { mkdir } from 'node:fs/promises'
import { join } from 'node:path'
import { promisify } from 'node:util'
import { type DType, pixelArrays } from '../../../common/frames/frame.ts'
import { pixelSizeOf } from '../../../common/frames/geometry.ts'
import { type Conditions, exposureSecondsOf, pixelMicrometres } from '../conditions.ts'
import type { Annotations } from '../ome-xml.ts'
import type { Snapshot } from '../snapshot.ts'
import { Syncs } from '../syncs.ts'
import { writeText } from '../text-file.ts'
import { factsOf, levelsIn, readPlanes } from './planes.ts'
import { type Amount, isPresent, type Slot, type Stack } from './stack.ts'

type Axis = { name: string; type: string; unit?: string; scale: number; translation: number }

export async function writeOmeZarr(
  stack: Stack,
  snapshot: Snapshot,
  path: string,
  annotate: () => Annotations,
): Promise<void> {
  await mkdir(join(path, '0'), { recursive: true })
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

  await writeNode(join(path, '0'), arrayOf(stack, axes))
  await writeNode(path, { node_type: 'group', attributes })
}

function writeNode(folder: string, node: object): Promise<void> {
  return writeText(join(folder, 'zarr.json'), [JSON.stringify({ zarr_format: 3, ...node }), '\n'])
}

async function writeChunks(stack: Stack, snapshot: Snapshot, path: string): Promise<void> {
  const syncs = new Syncs()

  await readPlanes(stack, snapshot, async ({ t, c, z }, bytes) => {
    const chunk = openSync(join(path, '0', `c.${t}.${c}.${z}.0.0`), 'wx')
    try {
      writeFileSync(chunk, bytes)
    } finally {
      await syncs.add(() => promisify(fdatasync)(chunk).finally(() => closeSync(chunk)))
    }
  }).finally(() => syncs.settled())
}

/** A flat folder of chunks: nested, each plane would take two folders of its own. */
function arrayOf({ first, sizeT, sizeZ, channels }: Stack, axes: readonly Axis[]) {
  const { width, height, dtype } = first
  return {
    node_type: 'array',
    shape: [sizeT, channels.length, sizeZ, height, width],
    data_type: dtype,
    chunk_grid: { name: 'regular', configuration: { chunk_shape: [1, 1, 1, height, width] } },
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
    across('y', first.height),
    across('x', first.width),
  ]
}

function multiscale({ name }: Stack, axes: readonly Axis[]) {
  const coordinateTransformations = [
    { type: 'scale', scale: axes.map(({ scale }) => scale) },
    { type: 'translation', translation: axes.map(({ translation }) => translation) },
  ]
  return {
    name,
    axes: axes.map(({ name, type, unit }) => ({ name, type, unit })),
    datasets: [{ path: '0', coordinateTransformations }],
  }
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

/** Frames on their way to code, and pictures on their way back. */
import { messageOf } from '../../../../common/errors.ts'
import type { DType, Frame } from '../../../../common/frames/frame.ts'
import { readImage } from '../../../../common/frames/read-image.ts'
import type { ToolContext } from '../../../executor/tool.ts'
import { readBytes, replaceFile } from '../files/confined.ts'
import { type Entry, entriesUnder, MOST_ENTRIES } from '../files/listing.ts'

const MOST_PICTURES = 8
const MOST_PICTURE_MIB = 32

/** NumPy's codes, for the little-endian machines that Node runs on. */
const TYPE_CODES: Record<DType, string> = {
  uint8: '|u1',
  int8: '|i1',
  uint16: '<u2',
  int16: '<i2',
  uint32: '<u4',
  int32: '<i4',
  float32: '<f4',
  float64: '<f8',
}

/** The format asks that the values begin at a multiple of 64 bytes. */
const NPY_HEADER_BYTES = 128

export async function putFrame(context: ToolContext, workspace: string, id: number) {
  const frame = await context.loadFrame(id)
  const { width, height, dtype, geometry } = frame
  const facts = { width, height, dtype, channels: frame.channels.map(({ name }) => name), geometry }

  await replaceFile(workspace, `frames/${id}.npy`, npyOf(frame))
  await replaceFile(workspace, `frames/${id}.json`, JSON.stringify(facts, null, 2))
}

function npyOf({ width, height, dtype, channels }: Frame): Uint8Array[] {
  const shape = channels.length > 1 ? [channels.length, height, width] : [height, width]
  const fields = `{'descr': '${TYPE_CODES[dtype]}', 'fortran_order': False, 'shape': (${shape})}`

  const header = Buffer.from(
    `${`\x93NUMPY\x01\x00??${fields}`.padEnd(NPY_HEADER_BYTES - 1)}\n`,
    'latin1',
  )
  header.writeUInt16LE(NPY_HEADER_BYTES - 10, 8)

  const planes = channels.map(({ pixels }) => {
    return new Uint8Array(pixels.buffer, pixels.byteOffset, pixels.byteLength)
  })
  return [header, ...planes]
}

export async function picturesIn(workspace: string): Promise<Entry[]> {
  const entries = await entriesUnder(workspace, [], MOST_ENTRIES)
  return entries.filter(({ path, kind }) => kind === 'file' && /\.(png|jpe?g)$/i.test(path))
}

/** Stores, as frames, the pictures that are new or changed since `before`. */
export async function takePictures(context: ToolContext, workspace: string, before: Entry[]) {
  const known = new Map(before.map(({ path, changedAt }) => [path, changedAt]))
  const fresh = (await picturesIn(workspace))
    .filter(({ path, changedAt }) => known.get(path) !== changedAt)
    .sort((a, b) => a.changedAt - b.changedAt)

  const pictures = []
  const warnings = []
  for (const { path } of fresh.slice(0, MOST_PICTURES)) {
    try {
      pictures.push({ path, frame: await storePicture(context, workspace, path) })
    } catch (error) {
      warnings.push(`${path} can't be shown: ${messageOf(error)}`)
    }
  }
  if (fresh.length > MOST_PICTURES) {
    warnings.push(`Only the first ${MOST_PICTURES} of ${fresh.length} pictures are shown.`)
  }

  return { ...(pictures.length > 0 && { pictures }), ...(warnings.length > 0 && { warnings }) }
}

async function storePicture(context: ToolContext, workspace: string, path: string) {
  const { frame } = await readImage(await readBytes(workspace, path, MOST_PICTURE_MIB))

  // A rendering is shown with its own contrast. A picture's dots per inch say nothing of the sample.
  const settings = frame.dtype === 'uint8' ? { rendering: { path } } : {}
  return context.saveFrame({ ...frame, geometry: null }, { source: path, settings, parameters: {} })
}

import type { Field, Frame, Line } from '../../../common/frames/frame.ts'
import { shapeOfField, shapeOfLine } from '../../../common/frames/geometry.ts'
import { isJsonObject, valueAt } from '../../../common/json.ts'
import type { Imager, Operation } from '../../contract.ts'
import { findData, findImages, frameOfArray, pixelSizeIn } from '../results/find-data.ts'
import type { Answer } from '../results/tool-result.ts'
import { numericDefaultsOf } from '../server/input-schema.ts'
import { type Server, WEEK_MS } from '../server/server.ts'
import type { ToolCall } from '../server/server-instrument.ts'
import { lineOfTable } from './line-data.ts'
import type { ImagerOptions } from './options.ts'
import { inputFor, type Placed } from './tool-input.ts'

type Scan = ToolCall & { readonly args: Readonly<Record<string, readonly string[] | undefined>> }

const USUAL_PIXELS = 64

export function mappedImager(server: Server, options: ImagerOptions, axes: Imager['axes']): Imager {
  const { unit, limits, lineScan } = options

  return {
    unit,
    limits,
    axes,
    timeoutMs: WEEK_MS,
    get defaultField() {
      return options.defaultField ?? usualField(server, options)
    },
    acquire: (field, _, operation) => acquire(server, options, field, operation),
    lineScan:
      lineScan && ((line, _, operation) => scanLine(server, lineScan, unit, line, operation)),
  }
}

async function acquire(server: Server, options: ImagerOptions, field: Field, operation: Operation) {
  const answer = await send(server, options, field, operation)
  const [data] = findData(server, answer, operation, options.tool)
  const load = data ?? findImages(answer)[0]
  if (!load) throw noData(server, options, 'an image')

  const frame = await load()
  const reported = pixelSizeIn(answer)

  // A picture of another size than was asked for may be a figure, or a camera's whole view.
  const fits = Math.abs(frame.width - field.width / field.step) <= 1
  if (!data && !fits && !reported) return { ...frame, geometry: null }

  const step = reported ?? field.step
  const taken = { ...field, width: frame.width * step, height: frame.height * step, step }
  return { ...frame, ...shapeOfField(taken, options.unit) }
}

async function scanLine(
  server: Server,
  scan: Scan,
  unit: string,
  line: Line,
  operation: Operation,
): Promise<Frame> {
  if (!scan.args.angle && line.angle !== 0) {
    throw new Error(`${server.name}.${scan.tool} takes no angle. Nothing was sent.`)
  }

  const answer = await send(server, scan, line, operation)
  const frame = await (findData(server, answer, operation)[0]?.() ?? listIn(answer))
  if (!frame) throw noData(server, scan, 'a list of "values"')

  const { width, height } = frame
  if (width > 1 && height > 1) {
    const tabled = lineOfTable(frame, line, unit)
    if (tabled) return tabled
    throw new Error(`${server.name}.${scan.tool} returned ${width} x ${height} values, not a line.`)
  }

  const step = pixelSizeIn(answer) ?? line.step
  return { ...frame, ...shapeOfLine({ ...line, length: width * height * step, step }, unit) }
}

function send(server: Server, scan: Scan, region: Field | Line, operation: Operation) {
  const values = Object.entries(region).flatMap(([key, value]) =>
    (scan.args[key] ?? []).map((path): Placed => [path, value]),
  )
  return server.act(scan.tool, inputFor(server, scan, values), operation)
}

/** A list of values or of pairs of a position and a value, or a list of each. */
function listIn({ value }: Answer): Promise<Frame> | undefined {
  const listed = valueAt(value, 'values') ?? valueAt(value, 'data') ?? value
  if (!Array.isArray(listed)) return undefined

  const values = listed.map((each) => (isJsonObject(each) ? [each.position, each.value] : each))
  if (values.flat().includes(undefined)) return undefined

  const positions = valueAt(value, 'positions')
  const data = Array.isArray(positions) ? [positions, values] : values
  const [row] = data
  const shape = Array.isArray(row) ? [data.length, row.length] : [data.length]
  return frameOfArray({ dtype: 'float64', shape, data })
}

function noData(server: Server, { tool }: Scan, otherwise: string): Error {
  return new Error(
    `${server.name}.${tool} ran, but returned no data to measure. It must name a .npy file as ` +
      `"raw_data_path", or return an array or ${otherwise}. A figure is not enough.`,
  )
}

/** The tool's own defaults, as far as it has any. */
function usualField(server: Server, { tool, args }: ImagerOptions): Imager['defaultField'] {
  const defaults = numericDefaultsOf(server.tool(tool)?.schema ?? {})
  const defaultOf = ([name = '']: readonly string[]) => defaults[name]

  const step = defaultOf(args.step) || 1
  const width = defaultOf(args.width) || USUAL_PIXELS * step
  return { width, height: defaultOf(args.height) || width, step }
}

/** What `acquire_image`, `acquire_series` and `line_scan` have in common. */
import { setFlagsFromString } from 'node:v8'
import { z } from 'zod'
import { form, type ImagerQuantity } from '../../../common/form-hints.ts'
import { type Frame, MAX_FRAME_BYTES, type Point } from '../../../common/frames/frame.ts'
import { formatNumber } from '../../../common/frames/units.ts'
import type { JsonObject } from '../../../common/json.ts'
import type { Values } from '../../store/records.ts'
import { isDue } from '../background-reader.ts'
import { type Axis, type LabImager, limitsAlong } from '../lab-imager.ts'
import type { LabParameter } from '../lab-parameter.ts'
import { formatRange } from '../limits.ts'
import { metadataOf, snapshotOf } from '../snapshot.ts'
import type { ToolContext, ToolsOrigin } from '../tool.ts'

const LARGE_FRAME_PIXELS = 2 ** 20

let isHeapRoomy = false

export function centreShape(imager: LabImager) {
  return { x: coordinate(imager, 'x'), y: coordinate(imager, 'y') }
}

export function lengthSchema(
  { name, driver }: LabImager,
  ofImager: ImagerQuantity,
  description: string,
) {
  return z
    .number()
    .positive()
    .optional()
    .meta(form({ imager: name, ofImager, about: description }))
    .describe(`${description}, in ${driver.unit}`)
}

export function describeCentre({ x, y }: Point): string {
  return `(${formatNumber(x)}, ${formatNumber(y)})`
}

type FrameSource = Pick<LabImager, 'name' | 'axes' | 'parameters' | 'surroundings' | 'reader'>

/** Stores a frame with the parameters of that moment, and returns its id. */
type KeepFrame = (frame: Frame, settings: JsonObject) => Promise<number>

/** Call it as an acquisition begins. */
export function frameKeeper(imager: FrameSource, context: ToolContext): KeepFrame {
  const record = frameRecorder(imager, context)
  return async (frame, settings) => context.saveFrame(frame, await record(frame, settings))
}

/**
 * Gives what is stored with each frame of an acquisition that is beginning. The first waits for its
 * position and for what its run sets. All else is read meanwhile, and has its age if it is older.
 */
export function frameRecorder(imager: FrameSource, context: ToolContext) {
  const { clock } = context
  const began = clock.elapsed()
  const axes = Object.values(imager.axes ?? {})
  const isNeeded = (each: LabParameter) => axes.includes(each) || context.uses.includes(each.id)
  const all = [...imager.parameters, ...imager.surroundings]
  const others = all.filter((each) => !isNeeded(each))

  // Another instrument isn't asked for each frame, but only for what has grown old.
  const asked = others.filter((each) => isDue(each) || imager.parameters.includes(each))
  const isWorthWaiting = asked.some(isDue)
  const refreshing = imager.reader.refreshBriefly(asked)
  let isFirst = true

  async function awaitReadings(): Promise<void> {
    const readings = await Promise.all(all.filter(isNeeded).map((each) => snapshotOf([each])))
    const needed: Values = Object.assign({}, ...readings)
    await (isWorthWaiting ? refreshing : clock.waitAtMost(refreshing, 0))

    for (const { id } of axes) {
      if (needed[id] !== undefined) context.readBack({ [id]: needed[id] })
    }
  }

  return async (frame: Frame, settings: JsonObject): Promise<ToolsOrigin> => {
    checkFrame(imager.name, frame)
    if (frame.width * frame.height >= LARGE_FRAME_PIXELS) leaveRoomInHeap()
    const since = isFirst ? began : clock.elapsed()

    if (isFirst) await awaitReadings()
    else void imager.reader.refresh(all.filter(isDue))
    isFirst = false
    return { source: imager.name, settings, ...metadataOf(all, since) }
  }
}

/**
 * V8 counts pixels toward the growth of its heap, which is small, and so would go through all of it
 * after every other large frame. This is the most growth that it would ever allow by itself.
 */
function leaveRoomInHeap(): void {
  if (!isHeapRoomy) setFlagsFromString('--heap-growing-percent=300')
  isHeapRoomy = true
}

function coordinate(imager: LabImager, axis: Axis) {
  const { limits, unit } = limitsAlong(imager, axis)
  const edges = limits ? ` The edges must stay within ${formatRange(limits, unit)}.` : ''
  const description = `The centre, in ${unit}. The default is where the instrument is.${edges}`
  return z
    .number()
    .optional()
    .meta(form({ imager: imager.name, ofImager: axis, about: `The centre.${edges}` }))
    .describe(description)
}

export function checkFrame(source: string, { width, height, channels }: Frame): void {
  const isWhole = channels.every(({ pixels }) => pixels.length === width * height)
  if (!isWhole || channels.length === 0 || width * height === 0) {
    throw new Error(`${source}: the pixels that came back don't fill ${width} x ${height}.`)
  }

  const bytes = channels.reduce((sum, { pixels }) => sum + pixels.byteLength, 0)
  if (bytes > MAX_FRAME_BYTES) {
    throw new Error(`${source}: the frame holds ${bytes} bytes. The limit is ${MAX_FRAME_BYTES}.`)
  }
}

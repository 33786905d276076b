import { z } from 'zod'
import { InputError } from '../../../common/errors.ts'
import type { Frame, Pixels } from '../../../common/frames/frame.ts'
import { pixelSizeOf } from '../../../common/frames/geometry.ts'
import { inspectImage } from '../../../common/frames/read-image.ts'
import {
  EMPTY_TALLY,
  type Statistics,
  statisticsFrom,
  statisticsOf,
  type Tally,
  tallyOf,
} from '../../../common/frames/statistics.ts'
import { offThread } from '../../../common/worker/off-thread.ts'
import { piecesOf } from '../../analysis/pieces.ts'
import type { FrameRecord } from '../../store/records.ts'
import { describeImage, ImageSource, locateImage, mosaicAt, openMosaic } from '../image-source.ts'
import { ChannelName } from '../named-inputs.ts'
import { defineTool, MINUTE_MS, type ToolContext } from '../tool.ts'

const inspectFrame = offThread(import.meta.url, summariseFrame)
const tallyOffThread = offThread(import.meta.url, tallyPiece)

export const inspectImageTool = defineTool({
  name: 'image.inspect',
  description:
    'Gives the size, type, pixel size and range of stored values of a frame or an image file.',
  effect: 'read',
  instruments: [],
  input: z.strictObject({
    image: ImageSource,
    page: z.int().nonnegative().optional().describe('The page of a stack, from 0'),
    channel: ChannelName.optional().describe('The channel to measure, by default all of them'),
  }),

  async plan({ image, page, channel }, folder) {
    const source = locateImage(image, folder)
    if (typeof source === 'number' && page) throw new InputError('A frame has only page 0.')

    return {
      sent: { image: source, page, channel },
      summary: `Inspect ${describeImage(source)}`,
      moves: [],
      timeoutMs: 5 * MINUTE_MS,
      async run(context) {
        const allChannels = page === undefined && channel !== undefined
        if (typeof source === 'string') return inspectImage(source, { page, channel, allChannels })

        const mosaic = mosaicAt(context, source)
        if (mosaic) return inspectMosaic(context, mosaic, channel ? [channel] : mosaic.channels)
        return inspectFrame(await context.loadFrame(source, channel ? [channel] : undefined))
      },
    }
  },
})

export function summariseFrame(frame: Frame) {
  const statistics = statisticsOf(frame.channels.map(({ pixels }) => pixels))
  return summaryOf(
    frame,
    frame.channels.map(({ name }) => name),
    statistics,
  )
}

async function inspectMosaic(context: ToolContext, mosaic: FrameRecord, names: readonly string[]) {
  let tally = EMPTY_TALLY
  for (const name of names) {
    const { read } = openMosaic(context, mosaic, name)
    for (const { box } of piecesOf(mosaic)) tally = await tallyOffThread([await read(box)], tally)
  }
  return summaryOf(mosaic, names, statisticsFrom(tally))
}

export function tallyPiece(arrays: readonly Pixels[], before: Tally): Tally {
  return tallyOf(arrays, before)
}

function summaryOf(
  frame: Omit<Frame, 'channels'>,
  channels: readonly string[],
  statistics: Statistics,
) {
  const { width, height, dtype, geometry } = frame
  const pixelSize = geometry && { ...pixelSizeOf(geometry), unit: geometry.unit }
  return { width, height, pages: 1, dtype, channels, ...statistics, pixelSize }
}

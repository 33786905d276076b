import { z } from 'zod'
import { InputError } from '../../../common/errors.ts'
import type { Frame } from '../../../common/frames/frame.ts'
import { pixelSizeOf } from '../../../common/frames/geometry.ts'
import { inspectImage } from '../../../common/frames/read-image.ts'
import { statisticsOf } from '../../../common/frames/statistics.ts'
import { offThread } from '../../../common/worker/off-thread.ts'
import { describeImage, ImageSource, locateImage } from '../image-source.ts'
import { ChannelName } from '../named-inputs.ts'
import { defineTool, MINUTE_MS } from '../tool.ts'

const inspectFrame = offThread(import.meta.url, summariseFrame)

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
        return inspectFrame(await context.loadFrame(source, channel ? [channel] : undefined))
      },
    }
  },
})

export function summariseFrame({ width, height, dtype, channels, geometry }: Frame) {
  return {
    width,
    height,
    pages: 1,
    dtype,
    channels: channels.map(({ name }) => name),
    ...statisticsOf(channels.map(({ pixels }) => pixels)),
    pixelSize: geometry && { ...pixelSizeOf(geometry), unit: geometry.unit },
  }
}

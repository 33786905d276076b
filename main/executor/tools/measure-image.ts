import { z } from 'zod'
import { measureRegion } from '../../analysis/measure-region.ts'
import { describeImage, ImageSource, locateImage, openImage } from '../image-source.ts'
import { ChannelName } from '../named-inputs.ts'
import { defineTool, HOUR_MS } from '../tool.ts'
import { CropInput } from './crop-image.ts'

const Region = CropInput.extend({
  angle: z.number().optional().describe('Degrees from +x toward +y'),
})

export const measureImageTool = defineTool({
  name: 'image.measure',
  description:
    'Gives the mean, sd, min and max of the stored values of an image or a region of it, and the ' +
    'share of them that is saturated.',
  effect: 'read',
  instruments: [],
  input: z.strictObject({
    image: ImageSource,
    channel: ChannelName.optional().describe('By default the first'),
    region: Region.optional().describe(
      'A rectangle about its centre: in stage units, or pixels if the image has none',
    ),
  }),

  async plan({ image, channel, region }, folder) {
    const located = locateImage(image, folder)

    return {
      sent: { image: located, channel, region },
      summary: `Measure ${region ? 'a region of ' : ''}${describeImage(located)}`,
      moves: [],
      timeoutMs: HOUR_MS,
      async run(context) {
        return measureRegion(await openImage(context, located, channel), context.signal, region)
      },
    }
  },
})

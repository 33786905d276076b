import { z } from 'zod'
import { describeFrame } from '../../analysis/frame-summary.ts'
import { describeImage, ImageSource, loadImage, locateImage } from '../image-source.ts'
import { ChannelName } from '../named-inputs.ts'
import { defineTool, MINUTE_MS } from '../tool.ts'

export const imageSharpnessTool = defineTool({
  name: 'image.sharpness',
  description:
    'Gives the sharpness and mean of a frame or an image file. Higher is sharper, and noise ' +
    'gives about 0. Compare only images of the same field and pixel size.',
  effect: 'read',
  instruments: [],
  input: z.strictObject({
    image: ImageSource,
    channel: ChannelName.optional().describe('The channel to measure, by default the first'),
  }),

  async plan({ image, channel }, folder) {
    const source = locateImage(image, folder)

    return {
      sent: { image: source, channel },
      summary: `Measure the sharpness of ${describeImage(source)}`,
      moves: [],
      timeoutMs: 5 * MINUTE_MS,
      run: async (context) => describeFrame(await loadImage(context, source, channel)),
    }
  },
})

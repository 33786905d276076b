import { z } from 'zod'
import { registerFrames } from '../../analysis/registration/register.ts'
import { describeImage, ImageSource, loadImage, locateImage } from '../image-source.ts'
import { ChannelName } from '../named-inputs.ts'
import { defineTool, MINUTE_MS } from '../tool.ts'

export const registerImageTool = defineTool({
  name: 'image.register',
  description:
    'Measures the shift between two images: what is at pixel (x, y) in the reference is at ' +
    '(x + dx, y + dy) in the image. In stage units, `shift` is how far the sample has moved, and ' +
    "`offset` is the move from the image's centre that centres the reference again. " +
    'Act on them only if `reliable` is true.',
  effect: 'read',
  instruments: [],
  input: z.strictObject({
    reference: ImageSource,
    image: ImageSource,
    channel: ChannelName.optional().describe('The channel to compare, by default the first'),
  }),

  async plan({ channel, ...sources }, folder) {
    const reference = locateImage(sources.reference, folder)
    const image = locateImage(sources.image, folder)

    return {
      sent: { reference, image, channel },
      summary: `Register ${describeImage(image)} against ${describeImage(reference)}`,
      moves: [],
      timeoutMs: 5 * MINUTE_MS,
      async run(context) {
        const load = (source: number | string) => loadImage(context, source, channel)
        return registerFrames(await load(reference), await load(image))
      },
    }
  },
})

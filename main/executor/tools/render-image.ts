import { z } from 'zod'
import { renderView } from '../../analysis/render-view.ts'
import { describeImage, ImageSource, loadImage, locateImage } from '../image-source.ts'
import { ChannelName } from '../named-inputs.ts'
import { defineTool, MINUTE_MS } from '../tool.ts'
import { CropInput } from './crop-image.ts'

const Crop = CropInput.describe(
  'The part to show, about its centre: in stage units, or pixels if the image has none',
)

export const renderImageTool = defineTool({
  name: 'image.render',
  description:
    'Shows a frame or an image file again, with ticks: another channel, a part of it enlarged, ' +
    'another contrast or a log scale. It costs no exposure. The new frame holds only grey levels.',
  effect: 'read',
  instruments: [],
  input: z.strictObject({
    image: ImageSource,
    channel: ChannelName.optional().describe('By default the first'),
    crop: Crop.optional(),
    low: z.number().optional().describe('The value shown as black'),
    high: z.number().optional().describe('The value shown as white'),
    log: z.boolean().optional(),
  }),

  async plan({ image, channel, ...view }, folder) {
    const located = locateImage(image, folder)

    return {
      sent: { image: located, channel, ...view },
      summary: `Show ${describeImage(located)}${view.log ? ' on a log scale' : ''}`,
      moves: [],
      timeoutMs: 5 * MINUTE_MS,
      async run(context) {
        const { frame, contrast } = await renderView(
          await loadImage(context, located, channel),
          view,
        )
        const settings = { rendering: { image: located, channel, ...view, ...contrast } }
        const id = await context.saveFrame(frame, {
          source: 'image.render',
          role: 'aid',
          settings,
          parameters: {},
        })
        return { frame: id, width: frame.width, height: frame.height, ...contrast }
      },
    }
  },
})

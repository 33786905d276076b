import { z } from 'zod'
import { cropOffThread } from '../../analysis/crop.ts'
import { describeImage, ImageSource, loadWholeImage, locateImage } from '../image-source.ts'
import { defineTool, MINUTE_MS } from '../tool.ts'

export const CropInput = z.strictObject({
  x: z.number(),
  y: z.number(),
  width: z.number().positive(),
  height: z.number().positive(),
})

export const cropImageTool = defineTool({
  name: 'image.crop',
  description:
    'Makes a frame of a part of an image, with every channel at full depth and at its place on ' +
    'the sample: a target for a search, or a reference to track.',
  effect: 'read',
  instruments: [],
  input: z.strictObject({
    image: ImageSource,
    crop: CropInput.describe(
      'The part to keep, about its centre: in stage units, or pixels if the image has none',
    ),
  }),

  async plan({ image, crop }, folder) {
    const sent = { image: locateImage(image, folder), crop }

    return {
      sent,
      summary: `Crop ${describeImage(sent.image)}`,
      moves: [],
      timeoutMs: 5 * MINUTE_MS,
      async run(context) {
        const whole = await loadWholeImage(context, sent.image)
        const part = await cropOffThread(whole, crop)

        // A picture with no scale gains none, or a search would take its pixels for lengths.
        const frame = { ...part, geometry: whole.geometry && part.geometry }
        const origin = {
          source: 'image.crop',
          role: 'aid',
          settings: sent,
          parameters: {},
        } as const
        const { width, height } = frame
        return { frame: await context.saveFrame(frame, origin), width, height }
      },
    }
  },
})

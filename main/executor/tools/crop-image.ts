import { z } from 'zod'
import type { Frame } from '../../../common/frames/frame.ts'
import { PIXEL_GEOMETRY, pixelToStage } from '../../../common/frames/geometry.ts'
import { type Crop, cropOffThread, pixelsWithin } from '../../analysis/crop.ts'
import type { FrameRecord } from '../../store/records.ts'
import {
  describeImage,
  ImageSource,
  loadWholeImage,
  locateImage,
  mosaicAt,
} from '../image-source.ts'
import { defineTool, MINUTE_MS, type ToolContext } from '../tool.ts'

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
        const mosaic = mosaicAt(context, sent.image)
        const frame = await (mosaic ? cropMosaic(context, mosaic, crop) : cropWhole(context, sent))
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

async function cropWhole(
  context: ToolContext,
  { image, crop }: { image: number | string; crop: Crop },
) {
  const whole = await loadWholeImage(context, image)
  const part = await cropOffThread(whole, crop)

  // A picture with no scale gains none, or a search would take its pixels for lengths.
  return { ...part, geometry: whole.geometry && part.geometry }
}

async function cropMosaic(context: ToolContext, mosaic: FrameRecord, crop: Crop): Promise<Frame> {
  const whole = mosaic.geometry ?? PIXEL_GEOMETRY
  const { first, ...size } = pixelsWithin(mosaic, whole, crop)

  const channels = []
  for (const name of mosaic.channels) {
    channels.push({
      name,
      pixels: await context.frames.region(mosaic, { ...first, ...size }, name),
    })
  }
  const geometry = { ...whole, origin: pixelToStage(whole, first) }
  return { ...size, geometry, dtype: mosaic.dtype, channels }
}

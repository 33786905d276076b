import { z } from 'zod'
import { InputError } from '../../../common/errors.ts'
import { channelOf } from '../../../common/frames/channels.ts'
import type { Frame } from '../../../common/frames/frame.ts'
import { centrePixelOf, pixelSizeOf, pixelToStage } from '../../../common/frames/geometry.ts'
import { fitProfile } from '../../analysis/profile/fit-profile.ts'
import { describeImage, ImageSource, loadImage, locateImage } from '../image-source.ts'
import { ChannelName } from '../named-inputs.ts'
import { defineTool, MINUTE_MS } from '../tool.ts'

const MOST_POINTS = 65_536

const FitInput = z
  .strictObject({
    image: ImageSource.optional().describe("A line scan's frame id, or a file of one row"),
    channel: ChannelName.optional().describe('By default the first'),
    positions: z.array(z.number()).max(MOST_POINTS).optional(),
    values: z.array(z.number().nullable()).max(MOST_POINTS).optional(),
  })
  .refine(
    ({ image, channel, positions, values }) =>
      image === undefined ? positions && values && channel === undefined : !positions && !values,
    'give either image (and channel), or positions and values',
  )
  .refine(
    ({ positions, values }) => !positions || !values || positions.length === values.length,
    'give one value for each position',
  )

export const fitProfileTool = defineTool({
  name: 'profile.fit',
  description:
    'Fits the strongest peak, dip or edge of a line scan. Gives its shape (none for noise), and ' +
    'its centre and width (FWHM) with standard errors.',
  effect: 'read',
  instruments: [],
  input: FitInput,

  async plan({ image, channel, positions = [], values = [] }, folder) {
    const source = image === undefined ? undefined : locateImage(image, folder)
    const subject = source === undefined ? `${values.length} points` : describeImage(source)

    return {
      sent: source === undefined ? { positions, values } : { image: source, channel },
      summary: `Fit the profile of ${subject}`,
      moves: [],
      timeoutMs: 5 * MINUTE_MS,
      async run(context) {
        if (source === undefined) return fitProfile(positions, values)
        return fitLineScan(await loadImage(context, source, channel))
      },
    }
  },
})

/** Positions are distances from the line's centre, as in a line scan's own result. */
async function fitLineScan(frame: Frame) {
  const { width, height, geometry } = frame
  if (height !== 1 || width > MOST_POINTS) {
    throw new InputError(
      `A line scan is one row of up to ${MOST_POINTS} points, and this is ${width} x ${height}.`,
    )
  }

  const step = geometry ? pixelSizeOf(geometry).x : 1
  const middle = centrePixelOf(frame).x
  const values = Array.from(channelOf(frame).pixels)
  const positions = values.map((_, index) => (index - middle) * step)

  const fit = await fitProfile(positions, values)
  if (!geometry) return { ...fit, unit: 'px' }
  if (fit.shape === 'none') return { ...fit, unit: geometry.unit }

  const onStage = pixelToStage(geometry, { x: middle + fit.centre / step, y: 0 })
  return { ...fit, ...onStage, unit: geometry.unit }
}

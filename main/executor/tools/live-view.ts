import { z } from 'zod'
import { liveToolOf } from '../../../common/text/live-text.ts'
import type { LabImager } from '../lab-imager.ts'
import { aimLive } from '../live/live-field.ts'
import { defineTool, type Tool } from '../tool.ts'
import { sizeShape } from './acquire-image.ts'
import { centreShape } from './acquisition.ts'

export function liveViewTool(imager: LabImager): Tool {
  const { name, driver, axes } = imager
  const how = driver.stream
    ? 'It exposes all the while.'
    : `${name} can't stream, so each frame is a whole exposure of the sample.`

  return defineTool({
    name: liveToolOf(name),
    description: `Shows what ${name} sees, where the stage is, and stores nothing. ${how}`,
    effect: 'act',
    kind: 'live',
    repeats: `${name}.acquire_image`,
    operatorOnly: true,
    instruments: imager.instruments,
    input: z.strictObject({
      ...(driver.settings as Record<never, never>),
      ...((axes ? {} : centreShape(imager)) as ReturnType<typeof centreShape>),
      ...sizeShape(imager),
    }),

    async plan({ x, y, width, height, step, ...settings }) {
      const wanted = { x, y, width, height, step }
      const field = await aimLive(imager, wanted)
      const given = Object.entries(wanted).filter(([, value]) => value !== undefined)

      return {
        sent: { ...(driver.isCamera ? Object.fromEntries(given) : field), ...settings },
        summary: `Live view with ${name}${driver.stream ? '' : ', repeating its exposure'}`,
        moves: [],
        timeoutMs: Number.POSITIVE_INFINITY,
        run: (context) => context.showLive({ imager: name, wanted, settings }),
      }
    },
  })
}

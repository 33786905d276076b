/** What a survey asks of `track` and `autofocus`. Its grant is worked out from the same inputs. */

import type { Point } from '../../../common/frames/frame.ts'
import type { Range } from '../../../instruments/contract.ts'
import type { LabImager } from '../../executor/lab-imager.ts'
import { fieldSizeOf } from '../../executor/tools/acquire-image.ts'
import { type Focusing, frameChannelOf, type SurveyInput } from './survey-input.ts'

export function reachOf({ track, field }: SurveyInput, imager: LabImager) {
  const { width, height } = fieldSizeOf(imager, field)
  const side = Math.max(width, height)
  const { radius = side, maxDrift = 2 * side } = typeof track === 'object' ? track : {}
  return { side, radius, maxDrift }
}

export function trackInput(
  survey: SurveyInput,
  imager: LabImager,
  centre: Point,
  reference: number,
) {
  const { field } = survey
  const channel = frameChannelOf(survey)
  const { radius } = reachOf(survey, imager)
  return { imager: imager.name, field: { ...field, ...centre }, reference, radius, channel }
}

export function focusInput(
  survey: SurveyInput,
  { parameter, budget, method }: Focusing,
  { centre, range, follow }: { centre: Point; range: Range; follow: boolean },
) {
  return {
    imager: survey.imager,
    field: { ...survey.field, ...centre },
    parameter,
    range,
    budget,
    method,
    channel: frameChannelOf(survey),
    follow,
  }
}

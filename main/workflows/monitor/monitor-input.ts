import { z } from 'zod'
import { durationText, millisecondsIn } from '../../../common/duration.ts'
import { InputError } from '../../../common/errors.ts'
import { form } from '../../../common/form-hints.ts'
import { MessageText } from '../../assistant/conversation/message-text.ts'
import type { Toolbox } from '../../executor/toolbox.ts'
import { CountTime } from '../../executor/tools/count.ts'
import { choicesOf, Measure } from '../measure.ts'
import { Derive } from '../signals/signals.ts'
import type { Tempo } from './rhythm.ts'

const upFront = form({ upFront: true })

export const MonitorInput = z
  .strictObject({
    measure: Measure,
    derive: Derive,
    countTime: CountTime,
    interval: durationText('100ms', '7d')
      .describe('Such as 30s or 5min')
      .meta(form({ start: '10s' })),
    min: z.number().optional().describe('A lower reading is an anomaly').meta(upFront),
    max: z.number().optional().describe('A higher reading is an anomaly').meta(upFront),
    equals: z.string().optional().describe('For a choice: any other is an anomaly'),
    onAnomaly: z
      .enum(['notify', 'stop', 'model'])
      .default('notify')
      .describe('Besides notifying, it can stop the whole lab, or hand over to the model')
      .meta(upFront),
    instructions: MessageText.optional().describe('For the model that takes over'),
    tripAfter: z.int().positive().default(1).describe('Bad readings in a row that are an anomaly'),
    clearAfter: z.int().positive().default(3).describe('Good readings in a row that end it'),
    count: z.int().positive().optional().describe('Ends after this many readings'),
    duration: durationText('100ms', '365d').optional().describe('Ends after this long, such as 8h'),
  })
  .refine(({ min = -Infinity, max = Infinity }) => min <= max, {
    error: 'is above max',
    path: ['min'],
  })
  .refine(({ instructions, onAnomaly }) => !instructions || onAnomaly === 'model', {
    error: 'are read only with onAnomaly: model',
    path: ['instructions'],
  })

export type MonitorInput = z.infer<typeof MonitorInput>

export function tempoOf({ interval, duration }: MonitorInput): Tempo {
  const lifeMs = duration === undefined ? Infinity : millisecondsIn(duration)
  return { intervalMs: millisecondsIn(interval), lifeMs }
}

/** Refuses a threshold that the measure could never be held to. */
export function checkThresholds({ measure, min, max, equals }: MonitorInput, lab: Toolbox): void {
  const choices = choicesOf(lab, measure)
  if (!choices) {
    if (equals === undefined) return
    throw new InputError('The measure is a number, so give min or max instead of equals.')
  }

  const isChoice = equals === undefined || choices.includes(equals)
  if (isChoice && min === undefined && max === undefined) return
  throw new InputError(`${measure} is a choice. Give equals, one of: ${choices.join(', ')}.`)
}

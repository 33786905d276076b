import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { z } from 'zod'
import { durationText, exactDuration, millisecondsIn } from '../../../common/duration.ts'
import { InputError } from '../../../common/errors.ts'
import { form } from '../../../common/form-hints.ts'
import { valueAt } from '../../../common/json.ts'
import { readText } from '../../../common/yaml/read-text.ts'
import { defineAssisted } from '../../assistant/assisted-workflow.ts'
import { MessageText, titleOf } from '../../assistant/conversation/message-text.ts'
import { THROUGH_CHILDREN } from '../../tasks/declaration.ts'
import { done, next } from '../../tasks/workflow.ts'
import { afterBeat, awaitBeat, Rhythm } from './rhythm.ts'

const LIFE = '7d'
const PROMPT_FILE = 'loop.md'
const MAX_PROMPT_BYTES = 2 ** 20

const LoopInput = z.strictObject({
  prompt: MessageText.refine((text) => text.trim() !== '', 'is empty')
    .optional()
    .describe(`By default, the text of ${PROMPT_FILE}`)
    .meta(form({ multiline: true, upFront: true })),
  interval: durationText('1s', LIFE)
    .default('10min')
    .describe('Such as 5min or 2h. By default 10min')
    .meta(form({ upFront: true })),
  count: z.int().positive().optional().describe('Ends after this many turns'),
})

const Turns = z.object({
  rhythm: Rhythm,
  turns: z.int(),
  failures: z.int(),
  isFailing: z.boolean(),
})

export const loop = defineAssisted({
  name: 'loop',
  description: 'Gives the model a prompt on an interval, each time in a new chat, for seven days.',
  policy: { ...THROUGH_CHILDREN, background: true },
  version: 1,
  input: LoopInput,
  state: Turns,
  needsModel: () => true,
  start: () => ({ rhythm: null, turns: 0, failures: 0, isFailing: false }),

  title({ interval, prompt = '' }) {
    return `Every ${exactDuration(millisecondsIn(interval))}: ${titleOf(prompt)}`
  },

  async fillIn(input, { folders }) {
    return { ...input, prompt: input.prompt ?? (await defaultPrompt(folders)) }
  },

  async step({ turns, failures, ...state }, run) {
    const { prompt = '', interval, count } = run.input
    if (turns === count) return done({ outcome: 'finished', turns, failures })

    const tempo = { intervalMs: millisecondsIn(interval), lifeMs: millisecondsIn(LIFE) }
    const rhythm = await awaitBeat(run, state.rhythm, tempo)
    if (!rhythm) return done({ outcome: 'expired', turns, failures })

    const { status, result, error } = await run.child('chat', { message: prompt })
    const isFailing = status === 'failed'
    if (isFailing && !state.isFailing) await run.alert(`A turn failed; the loop goes on. ${error}`)

    const gist = titleOf(String(valueAt(result, 'reply') ?? status))
    const counts = { turns: turns + 1, failures: failures + Number(isFailing), isFailing }
    return next(
      { ...counts, rhythm: afterBeat(rhythm, await run.now(), tempo) },
      {
        label: `Turn ${counts.turns}: ${gist}`,
        progress: count && counts.turns / count,
      },
    )
  },
})

async function defaultPrompt(folders: readonly string[]): Promise<string> {
  const files = folders.map((folder) => join(folder, PROMPT_FILE))
  const file = files.find((each) => existsSync(each))
  if (!file) throw new InputError(`Give a prompt, or write one in ${files.join(' or ')}.`)

  const prompt = (await readText(file, MAX_PROMPT_BYTES)).replace(/\r\n?/g, '\n').trim()
  if (prompt === '') throw new InputError(`${file} is empty. Write the prompt in it.`)
  return prompt
}

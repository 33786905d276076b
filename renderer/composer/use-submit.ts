import { useState } from 'react'
import { noteAskedFor } from '../../common/text/note-request.ts'
import type { LabDescription } from '../../main/lab/description.ts'
import type { Run } from '../../main/store/records.ts'
import { api } from '../engine/api.ts'
import { useLab } from '../engine/state.ts'
import { useRequest } from '../engine/use-request.ts'
import { showRun, useScreen } from '../screen.ts'
import { namesSkill } from '../skills/skill-command.ts'
import { parseCount } from '../ui/number-entry.ts'
import { isCommand, parseCommand } from './commands.ts'
import { SLASH_COMMANDS } from './slash-commands.ts'

type Draft = {
  readonly text: string
  readonly frames: readonly number[]
  /** As typed. Present if the text is a goal for unattended work. */
  readonly rounds?: string
}

/** What a command leaves above the composer: the help, or the run of a manual call. */
export type Output = 'help' | Run

/** Sends what was typed. `onSent` is called only once the engine has it, so nothing is lost. */
export function useSubmit() {
  const lab = useLab()
  const { models } = lab
  const { attempt, ...request } = useRequest()
  const [output, setOutput] = useState<Output>()

  function submit(draft: Draft, to: Run | undefined, onSent: (frames: readonly number[]) => void) {
    setOutput(undefined)

    return attempt(async () => {
      const isForModel = models.length > 0 && (await namesSkill(draft.text))
      if (isCommand(draft.text) && !isForModel) {
        setOutput(await runCommand(draft.text, lab))
        return onSent([])
      }
      if (models.length === 0 && !noteAskedFor(draft.text)) {
        throw new Error('There is no model to read this. Add one, or use /help, /call or /run.')
      }

      const run = await tellModel(draft, models.length > 0 ? to : undefined)
      if (useScreen.getState().run !== run.id) showRun(run.id)
      onSent(draft.frames)
    })
  }

  return { ...request, submit, output, closeOutput: () => setOutput(undefined) }
}

async function runCommand(text: string, lab: LabDescription): Promise<Output | undefined> {
  const [, word = '', rest = ''] = /^\/(\w*)\s*(.*)$/s.exec(text.trim()) ?? []
  const listed = SLASH_COMMANDS.find(({ name }) => name === word.toLowerCase())
  if (listed) return listed.run(rest)

  const command = await parseCommand(text, lab)
  if (command.kind === 'help') return 'help'

  const { name, input } = command
  if (command.kind === 'call') return api.call({ tool: name, input })

  showRun((await api.start({ workflow: name, input })).id)
}

function tellModel({ text, frames, rounds }: Draft, to: Run | undefined): Promise<Run> {
  if (rounds === undefined) return api.send({ run: to?.id, text, frames: [...frames] })

  const input = { goal: text, frames, maxRounds: parseCount(rounds, 'Rounds') }
  return api.start({ workflow: 'feedback-loop', input })
}

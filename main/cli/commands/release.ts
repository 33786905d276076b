/** The commands that hand an instrument to its own software, and take it back. */
import { InputError } from '../../../common/errors.ts'
import type { ReleasePlan } from '../../lab/handover.ts'
import { type CommonOptions, withEngine } from '../connection.ts'
import { hasTerminal, prompt } from '../follow/prompt.ts'
import { print, printJson, tell } from '../output.ts'
import { tellingProgress, unlessInterrupted, untilConnected } from '../progress.ts'
import { interruption } from '../signals.ts'

type Options = CommonOptions & { readonly asIs?: boolean; readonly yes?: boolean }

export function release(instrument: string, options: Options): Promise<void> {
  return withEngine(options, 'read', async (api) => {
    const { asIs = false, yes = false } = options
    if (!asIs) await unlessInterrupted(untilConnected(api, (name) => name === instrument))

    const plan = await api.handover.plan({ instrument })
    if (plan.warnings.length > 0) await warn(instrument, plan, yes)
    const done = await api.handover.release({ instrument, asIs })

    if (options.json) return printJson(done)
    print([
      ...done.safeValues.map((setting) => `Set ${setting}.`),
      `Released ${done.instruments.join(', ')}, until \`fiducial take-back ${instrument}\`.`,
    ])
  })
}

export function takeBack(instrument: string, options: CommonOptions): Promise<void> {
  return withEngine(options, 'read', async (api) => {
    const takingBack = api.handover.takeBack({ instrument })
    const instruments = await unlessInterrupted(tellingProgress(api, takingBack))

    if (options.json) printJson({ instruments })
    else print([`Took back ${instruments.join(', ')}. Nothing was moved.`])
  })
}

/** Throws unless the operator agrees. */
async function warn(instrument: string, { warnings }: ReleasePlan, isAgreed: boolean) {
  tell(`Releasing ${instrument}.`, 'yellow')
  for (const warning of warnings) tell(`  ${warning}`, 'yellow')
  if (isAgreed) return
  if (!hasTerminal()) throw new InputError(`${instrument} was not released. To agree, add --yes.`)

  const interrupted = new AbortController()
  void interruption().then(() => interrupted.abort())
  const answer = await prompt({ kind: 'diverged' }, interrupted.signal)
  if (answer?.kind !== 'approve') throw new InputError(`${instrument} was not released.`)
}

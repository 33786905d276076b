import { InputError } from '../../common/errors.ts'
import type { Json } from '../../common/json.ts'
import { whyNotGiven } from '../executor/policy.ts'
import type { NoticeMessage } from '../store/message-records.ts'
import type { Run } from '../store/records.ts'
import type { ActiveRun } from './active-run.ts'
import type { Authorship } from './declaration.ts'
import type { Journal } from './journal.ts'
import { presentFolder } from './moved-folder.ts'
import { createRun, UNFINISHED, windDown } from './run-rows.ts'
import { takeInstruments } from './take-instruments.ts'

export type ChildOptions = Authorship & {
  readonly title?: string
  /** Where the relative paths of its input begin, if not where its parent's do. */
  readonly folder?: string
  /**
   * Decides whether there may be such a child, in place of the parent's allowance. It is asked in
   * the commit that makes the child, and gives the reason if there may not.
   */
  whyNot?(): string | undefined
  /** A message for the parent's record, committed with the child's making. */
  announce?(child: number): NoticeMessage
}

/** A child that its parent can't go on without has failed. Resuming the parent resumes it. */
export class ChildFailed extends Error {
  override readonly name = 'ChildFailed'
  readonly child: Run

  constructor(child: Run, message: string) {
    super(message)
    this.child = child
  }
}

/** Runs a workflow as a child until it has ended. Bad input is an InputError, and makes no run. */
export async function runChild(
  parent: ActiveRun,
  journal: Journal,
  name: string,
  input: Json,
  options: ChildOptions = {},
): Promise<Run> {
  const { store } = parent.services
  const made = await journal.write('child', () =>
    prepareChild(parent, journal, name, input, options),
  )
  if (typeof made === 'string') throw new InputError(made)

  const child = store.runs.get(made)
  if (child.status === 'stopped' && parent.policy.ledBy === 'model') {
    // The operator has resumed the conversation alone. Its model is told, and decides what is next.
    windDown(store, child.id, 'cancelled')
    return child
  }

  if (UNFINISHED.includes(child.status) || isCauseOfFailure(parent, child)) {
    parent.halted.throwIfAborted()
    if (!parent.lease.lendsTo(child)) parent.lease.release()
    await parent.surroundings.launch(child, parent)
    parent.halted.throwIfAborted()
  }
  return store.runs.get(child.id)
}

/** The write gives the child's id, or why there is no child. */
async function prepareChild(
  parent: ActiveRun,
  { place }: Journal,
  name: string,
  raw: Json,
  options: ChildOptions,
) {
  const { services } = parent
  const { announce, whyNot, folder = parent.folder, ...details } = options

  try {
    const barred = whyNot ? undefined : whyNotGiven(parent.allowances, name)
    if (barred) throw new InputError(barred)

    const admitted = await services.admit(name, raw, presentFolder(folder, services.lab.folder))
    if (admitted.workflow.isEndless?.(admitted.input)) {
      throw new InputError(`This ${name} would never return. Give it a count or a duration.`)
    }

    if (parent.policy.lease === 'run') await takeInstruments(parent)

    parent.halted.throwIfAborted()
    return () => {
      const refusal = whyNot?.()
      if (refusal) return refusal

      const { id } = createRun(services, { ...admitted, ...details, parent: parent.id })
      if (announce) services.store.messages.append(place, { body: announce(id) })
      return id
    }
  } catch (error) {
    if (!(error instanceof InputError)) throw error
    return (): number | string => error.message
  }
}

function isCauseOfFailure(parent: ActiveRun, child: Run): boolean {
  const { failedCall, failedChild } = parent.services.store.runs.get(parent.id)
  const isSameCall = failedCall !== null && failedCall === child.failedCall
  return child.status === 'failed' && (isSameCall || failedChild === child.id)
}

import { EventEmitter } from 'node:events'
import { isDeepStrictEqual } from 'node:util'
import type { JsonObject } from '../../common/json.ts'
import { lookUp } from '../../common/nearest-name.ts'
import type { Run, RunStatus } from '../store/records.ts'
import { ActiveRun, type Surroundings } from './active-run.ts'
import { policyOf } from './declaration.ts'
import { Leases } from './lease/lease.ts'
import { operatorCall } from './operator-call.ts'
import type { RunContext, Step } from './run-context.ts'
import { statusOf } from './run-rows.ts'
import { runToEnd } from './runner.ts'
import type { Safety } from './safety.ts'
import type { Services } from './services.ts'
import { defineWorkflow, done, type Workflow } from './workflow.ts'

/** What the task manager is handed from above. */
export interface Repertoire {
  readonly workflows: readonly Workflow[]
  /** Gives a step its effects, with any that only a higher layer can supply. */
  contextFor(step: Step): RunContext
  /** Throws InputError if the run lacks something that only a higher layer knows of. */
  checkResumable(run: Run): void
}

interface RunEvents {
  launch: [ActiveRun]
  /** Comes before the failure is recorded, which may have to wait for room on the disk. */
  failure: [ActiveRun]
  end: [ActiveRun]
}

type Entry = { readonly run: ActiveRun; readonly ended: Promise<void> }

const singleCall = defineWorkflow({
  ...operatorCall,
  async step(_state, run) {
    const { result } = await run.call(run.input.tool, run.input.input, { askedBy: 'operator' })
    return done(result)
  },
})

/** The runs that this engine is carrying out. */
export class ActiveRuns extends EventEmitter<RunEvents> implements Surroundings {
  readonly services: Services
  readonly safety: Safety
  readonly stop: Surroundings['stop']
  readonly leases = new Leases()
  readonly #repertoire: Repertoire
  readonly #entries = new Map<number, Entry>()

  constructor(
    services: Services,
    repertoire: Repertoire,
    safety: Safety,
    stop: Surroundings['stop'],
  ) {
    super()
    this.services = services
    this.safety = safety
    this.stop = stop
    this.#repertoire = repertoire
    services.guard.interlocks.on('trip', () => {
      for (const run of this.all) run.noteTrip()
    })
  }

  get all(): ActiveRun[] {
    return [...this.#entries.values()].map(({ run }) => run)
  }

  get underWay(): ActiveRun[] {
    return this.#withStatus('queued', 'running')
  }

  get waiting(): ActiveRun[] {
    return this.#withStatus('waiting')
  }

  get(id: number): ActiveRun | undefined {
    return this.#entries.get(id)?.run
  }

  workflowOf({ workflow: name, policy }: Run): Workflow {
    if (policy.ledBy === 'operator') return singleCall
    return lookUp('workflow', name, this.#repertoire.workflows, (each) => each.name)
  }

  /** Marks the run as running, and resolves when it has ended or halted. */
  launch(row: Run, parent?: ActiveRun, workflow = this.workflowOf(row)): Promise<void> {
    const run = new ActiveRun(this.#markRunning(row, workflow), this, parent)
    if (!parent && run.policy.ledBy !== 'operator') this.safety.noteLateRun(run.id)

    const contextFor = (step: Step) => this.#repertoire.contextFor(step)
    const ended = runToEnd({
      run,
      workflow,
      contextFor,
      onFailure: () => this.emit('failure', run),
    })
      .catch((error: unknown) => {
        // A database that closed under the run records it as interrupted when it is next opened.
        if (this.services.store.isOpen) throw error
      })
      .finally(() => {
        parent?.children.delete(run)
        this.#entries.delete(run.id)
        this.emit('end', run)
      })

    parent?.children.add(run)
    this.#entries.set(run.id, { run, ended })
    this.emit('launch', run)
    return ended
  }

  /** For a run that a crash has cut off, and that won't be resumed. */
  async putBackAfter(row: Run): Promise<void> {
    const workflow = this.#repertoire.workflows.find(({ name }) => name === row.workflow)
    const light = workflow?.during?.(row.input as JsonObject)
    if (!light) return

    const run = new ActiveRun(row, this)
    run.conditions.light = light
    await run.conditions.putBackOrAlert(run).finally(() => run.lease.end())
  }

  async ended(runs: readonly ActiveRun[]): Promise<void> {
    await Promise.all(runs.map(({ id }) => this.#entries.get(id)?.ended))
  }

  /** A user's workflow may have been edited since the run was made, and states the policy anew. */
  #markRunning(row: Run, workflow: Workflow): Run {
    const { store, clock } = this.services
    const policy = policyOf(workflow, row.input as JsonObject)
    if (row.status === 'running' && isDeepStrictEqual(policy, row.policy)) return row

    const afresh = {
      status: 'running',
      ending: null,
      turn: null,
      result: null,
      error: null,
    } as const
    return store.runs.update(row.id, { ...afresh, policy, updatedAt: clock.now() })
  }

  /** A child that is queued behind a waiting sibling is waiting too, as their root shows. */
  #withStatus(...statuses: RunStatus[]): ActiveRun[] {
    return this.all.filter(({ root }) => statuses.includes(statusOf(this.services.store, root)))
  }
}

import { EventEmitter } from 'node:events'
import { lookUp } from '../../common/nearest-name.ts'
import type { Run, RunStatus } from '../store/records.ts'
import { ActiveRun, type Surroundings } from './active-run.ts'
import { Holds } from './lease/holds.ts'
import { operatorCall } from './operator-call.ts'
import { statusOf } from './run-rows.ts'
import { carryOut } from './runner.ts'
import type { Safety } from './safety.ts'
import type { Services } from './services.ts'
import { comeBack } from './take-instruments.ts'
import type { Workflow } from './workflow.ts'

type Entry = { readonly run: ActiveRun; readonly ended: Promise<void> }

interface RunEvents {
  launch: [ActiveRun]
  /** Comes before the failure is recorded, which may have to wait for room on the disk. */
  failure: [ActiveRun]
  end: [ActiveRun]
}

/** The runs that this engine is carrying out. */
export class ActiveRuns extends EventEmitter<RunEvents> implements Surroundings {
  readonly services: Services
  readonly safety: Safety
  readonly stop: Surroundings['stop']
  readonly holds = new Holds()
  readonly comeBack = comeBack
  readonly #entries = new Map<number, Entry>()

  constructor(services: Services, safety: Safety, stop: Surroundings['stop']) {
    super()
    this.services = services
    this.safety = safety
    this.stop = stop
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

  workflowOf({ workflow: name }: Run): Workflow {
    if (name === operatorCall.name) return operatorCall
    return lookUp('workflow', name, this.services.workflows, (each) => each.name)
  }

  /** Marks the run as running, and resolves when it has ended or halted. */
  launch(row: Run, parent?: ActiveRun): Promise<void> {
    return this.launchAs(this.workflowOf(row), carryOut, row, parent)
  }

  /** As `launch`, for a run whose `work` records its own end. */
  launchAs(workflow: Workflow, work: typeof carryOut, row: Run, parent?: ActiveRun): Promise<void> {
    const { store } = this.services
    const run = new ActiveRun(row, workflow, this, parent)
    if (row.status !== 'running') {
      store.runs.update(row.id, {
        status: 'running',
        turn: null,
        result: null,
        error: null,
        updatedAt: Date.now(),
      })
    }

    if (!parent && !run.isByHand) this.safety.noteLateRun(run.id)
    const ended = work(run)
      .catch((error: unknown) => {
        // A database that closed under the run records it as interrupted when it is next opened.
        if (store.isOpen) throw error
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

  onFailure(run: ActiveRun): void {
    this.emit('failure', run)
  }

  async ended(runs: readonly ActiveRun[]): Promise<void> {
    await Promise.all(runs.map(({ id }) => this.#entries.get(id)?.ended))
  }

  /** A child that is queued behind a waiting sibling is waiting too, as their root shows. */
  #withStatus(...statuses: RunStatus[]): ActiveRun[] {
    return this.all.filter(({ root }) => statuses.includes(statusOf(this.services.store, root)))
  }
}

import { rootOf } from '../store/lineage.ts'
import type { Run, RunStatus } from '../store/records.ts'
import { lookUp } from '../tools/nearest-name.ts'
import { ActiveRun, type Surroundings } from './active-run.ts'
import { carryOut } from './carry-out.ts'
import { comeBack } from './coming-back.ts'
import { Holds } from './holds.ts'
import { operatorCall } from './operator-call.ts'
import type { Safety } from './safety.ts'
import type { Services } from './services.ts'
import type { Workflow } from './workflow.ts'

type Entry = { readonly run: ActiveRun; readonly ended: Promise<void> }

type Manager = Pick<Surroundings, 'stop'> & { onEnd(run: number): void }

/** The runs that this engine is carrying out. */
export class ActiveRuns implements Surroundings {
  readonly services: Services
  readonly safety: Safety
  readonly stop: Surroundings['stop']
  readonly holds = new Holds()
  readonly comeBack = comeBack
  readonly #entries = new Map<number, Entry>()
  readonly #onEnd: (run: number) => void

  constructor(services: Services, safety: Safety, { stop, onEnd }: Manager) {
    this.services = services
    this.safety = safety
    this.stop = stop
    this.#onEnd = onEnd
    services.interlocks.on('trip', () => {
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

    const ended = work(run)
      .catch((error: unknown) => {
        // A database that closed under the run records it as interrupted when it is next opened.
        if (store.isOpen) throw error
      })
      .finally(() => {
        parent?.children.delete(run)
        this.#entries.delete(run.id)
        this.#onEnd(run.id)
      })

    parent?.children.add(run)
    this.#entries.set(run.id, { run, ended })
    return ended
  }

  async ended(runs: readonly ActiveRun[]): Promise<void> {
    await Promise.all(runs.map(({ id }) => this.#entries.get(id)?.ended))
  }

  /** A child that is queued behind a waiting sibling is waiting too, as their root shows. */
  #withStatus(...statuses: RunStatus[]): ActiveRun[] {
    return this.all.filter(({ id }) => statuses.includes(rootOf(this.services.store, id).status))
  }
}

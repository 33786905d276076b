import { InputError } from '../../../common/errors.ts'
import { checkVariablesOf, copyExample, listExamples, rememberExample } from '../../lab/examples.ts'
import { experimentsOf, newDatabase, rememberExperiment } from '../../lab/experiments.ts'
import { type Choice, canonical, databaseOf, type Location, savedLab } from '../../lab/locations.ts'
import type { Experiment, ExperimentSummary } from '../../store/experiment.ts'
import type { HostedLab } from '../hosted-lab.ts'
import type { Changes } from './changes.ts'
import type { Labs, Outcome } from './contract.ts'

/** Moves the engine to another experiment or another lab. */
export class Chooser {
  readonly #hostedLab: HostedLab
  readonly #changes: Changes
  /** A launch that names its lab or database doesn't choose the lab for those that don't. */
  readonly #choosesDefault: boolean
  /** Where the engine was before it went to the examples. */
  #own: Location | undefined

  constructor(hostedLab: HostedLab, changes: Changes, launch: Choice) {
    this.#hostedLab = hostedLab
    this.#changes = changes
    this.#choosesDefault = launch.lab === undefined && launch.db === undefined
  }

  experiments(): ExperimentSummary[] {
    return experimentsOf(this.#location)
  }

  newExperiment(experiment: Experiment): Promise<Outcome> {
    const database = newDatabase(this.#location, experiment.name)
    return this.#openDatabase('The new experiment', database, experiment)
  }

  openExperiment(database: string): Promise<Outcome> {
    if (!this.experiments().some((each) => each.database === database)) {
      throw new InputError(`${database} is not an experiment of this lab.`)
    }
    return this.#openDatabase('Opening the experiment', database)
  }

  async labs(): Promise<Labs> {
    const examples = await listExamples()
    const open = examples.find(({ file }) => file === this.#location.lab)
    return { examples, open: open?.name ?? null }
  }

  async openExample(name: string | null): Promise<Outcome> {
    const own = (await this.labs()).open === null ? this.#location : this.#own
    const example = name === null ? undefined : await copyExample(name)
    if (example) await checkVariablesOf(example)

    return this.#changes.request({
      title: example ? 'Opening the example' : 'Going back to your lab',
      kind: 'lab',
      to: example ? locationOf(example) : (own ?? locationOf(savedLab())),
      onOpen: () => {
        this.#own = own
        if (this.#choosesDefault) rememberExample(example)
      },
    })
  }

  get #location(): Location {
    return this.#hostedLab.plan.location
  }

  #openDatabase(title: string, database: string, experiment?: Experiment): Promise<Outcome> {
    const from = this.#location
    const to = { ...from, database }

    return this.#changes.request({
      title,
      kind: 'experiment',
      to,
      onOpen(engine) {
        if (experiment) engine.nameExperiment(experiment)
        rememberExperiment(to, from)
      },
    })
  }
}

function locationOf(lab: string | null): Location {
  return { lab, database: canonical(databaseOf(lab)) }
}

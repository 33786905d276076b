/** A question may wait for hours. What its card says of the instruments has to stay true. */
import { isDeepStrictEqual } from 'node:util'
import { isAsSeen, movesOnCard, valuesOnCard } from '../../common/card-moves.ts'
import { InputError } from '../../common/errors.ts'
import { formatValue } from '../../common/frames/units.ts'
import type { Value } from '../../instruments/contract.ts'
import { agrees, type LabParameter } from '../executor/lab-parameter.ts'
import { lastValuesOf, snapshotOf } from '../executor/snapshot.ts'
import type { Call, Difference, Question, Values } from '../store/records.ts'
import { isNoise } from './lease/noise.ts'
import { type Changed, describeChanges } from './lease/readbacks.ts'
import { presentFolder } from './moved-folder.ts'
import type { Services } from './services.ts'
import { withSafeValuesLeft } from './workflow-grant.ts'

const ALL_BACK = 'What had changed from outside this run is back as the run left it.'

/** Keeps the rows behind the open questions up to date, and so every view of them. */
export class Cards {
  readonly #services: Services
  #following = Promise.resolve()
  #isDue = false

  constructor(services: Services) {
    this.#services = services
  }

  /** Call it when there are new readings. */
  follow(): void {
    if (this.#isDue) return

    this.#isDue = true
    this.#following = this.#following
      .then(async () => {
        this.#isDue = false
        for (const question of this.#services.store.questions.open()) {
          await this.#update(question, lastValuesOf(this.#parametersOn(question)))
        }
      })
      // The disk is full or the engine has closed. An answer is checked all the same.
      .catch(() => undefined)
  }

  /** Brings a card up to date as it is answered. Refuses the answer if `seen` is no longer true. */
  async checkSeen(question: Question, seen: Values): Promise<void> {
    const present = await snapshotOf(this.#parametersOn(question))
    await this.#update(question, present)

    const moves = movesOnCard(question, this.#callOf(question))
    const news = await newsSince(this.#services, moves, seen, present)
    if (news) throw new InputError(`${news} Nothing was sent. Please answer again.`)
  }

  async #update(question: Question, present: Values): Promise<void> {
    if (question.body.kind === 'grant') return this.#remind(question.id)

    const call = this.#callOf(question)
    const shown = valuesOnCard(question, call)
    const changes = this.#parametersOn(question).map((parameter) => {
      return hasMoved(parameter, shown[parameter.id], present[parameter.id])
    })
    if (!(await Promise.all(changes)).includes(true)) return

    if (question.body.kind === 'moved') this.#restate(question, question.body, present)
    else if (call) await this.#replan(question, call)
  }

  /** The target stays as it was. Only where the move begins has changed. */
  async #replan({ id, run }: Question, call: Call): Promise<void> {
    const { store, toolbox, lab } = this.#services
    const folder = presentFolder(store.runs.get(run).folder, lab.folder)

    // A call that can't be planned now will be refused, with the reason, when it is approved.
    const plan = await toolbox.plan(call.tool, call.sent, folder).catch(() => undefined)
    if (!plan || store.questions.get(id).status !== 'open') return

    store.commit(() => {
      store.calls.update(call.id, { summary: plan.summary, moves: plan.moves })
      store.questions.update(id, { text: plan.summary })
    })
  }

  #restate({ id }: Question, before: Changed, present: Values): void {
    const { store, toolbox, guard } = this.#services
    if (store.questions.get(id).status !== 'open') return

    const differences = before.differences.map((difference): Difference => {
      const { parameter, isBySafeState } = difference
      const now = present[parameter] ?? difference.now
      const isStillSafe = isBySafeState && guard.safeState.isSafe(parameter, now)
      return { ...difference, now, isBySafeState: isStillSafe || undefined }
    })
    const left = differences.filter(({ parameter, was, now }) => {
      return !agrees(toolbox.parameter(parameter), now, was)
    })

    const text = describeChanges({ ...before, differences: left }) || ALL_BACK
    store.questions.update(id, { text, body: { ...before, kind: 'moved', differences } })
  }

  #remind(id: number): void {
    const { questions } = this.#services.store
    const { body, status } = questions.get(id)
    if (body.kind !== 'grant' || status !== 'open') return

    const lines = withSafeValuesLeft(this.#services, body.terms, body.lines)
    if (!isDeepStrictEqual(lines, body.lines)) questions.update(id, { body: { ...body, lines } })
  }

  #callOf({ call }: Question): Call | undefined {
    return call === null ? undefined : this.#services.store.calls.get(call)
  }

  #parametersOn(question: Question): LabParameter[] {
    const shown = valuesOnCard(question, this.#callOf(question))
    return this.#services.toolbox.parameters.filter(({ id }) => id in shown)
  }
}

/** Why an approval no longer describes its call, which may have waited for Resume or for its turn. */
export async function whyOutdated(services: Services, question: Question) {
  const call = question.call === null ? undefined : services.store.calls.get(question.call)
  const seen = valuesOnCard(question, call)
  const present = await snapshotOf(services.toolbox.parameters.filter(({ id }) => id in seen))
  return newsSince(services, movesOnCard(question, call), seen, present)
}

/** Tells of the first move that would now cross other ground than it did from `seen`. */
async function newsSince(
  { toolbox }: Services,
  moves: ReturnType<typeof movesOnCard>,
  seen: Values,
  present: Values,
): Promise<string | undefined> {
  for (const move of moves) {
    const [shown, now] = [seen[move.parameter], present[move.parameter]]
    if (shown === undefined || now === undefined || isAsSeen({ ...move, from: now }, shown))
      continue

    const parameter = toolbox.parameter(move.parameter)
    const [isNow, was] = [now, shown].map((value) => formatValue(value, parameter.unit))
    if (await hasMoved(parameter, shown, now)) {
      return `${parameter.id} is now ${isNow}, and not ${was} as its card showed.`
    }
  }
  return undefined
}

async function hasMoved(parameter: LabParameter, was?: Value, now?: Value): Promise<boolean> {
  if (was === undefined || now === undefined || agrees(parameter, now, was)) return false

  const difference = { parameter: parameter.id, unit: parameter.unit, was, now }
  return !(await isNoise(parameter, difference, { isUsed: true, isUntouched: false }))
}

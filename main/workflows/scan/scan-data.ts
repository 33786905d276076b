/** Reading a finished scan's points back, in memory that doesn't grow with it. */
import { setImmediate as yieldThread } from 'node:timers/promises'
import type { Value } from '../../../instruments/contract.ts'
import type { Measurement } from '../../store/records.ts'
import type { ScanRun } from './scan-point.ts'
import { SERIES } from './scan-signals.ts'
import { countPoints } from './snake.ts'

const MOST_LISTED = 1000

/** After so many rows, Stop gets its turn. */
const ROWS_AT_ONCE = 200

type Lists<Item> = Map<string, (Item | null)[]>

/** For the step after the last point. Of more than `most`, as many evenly spread, with both ends. */
export async function* pointsOf(run: ScanRun, most = Infinity): AsyncGenerator<Measurement> {
  const points = countPoints(run.input.axes)
  const count = Math.min(points, most)

  for (let read = 0; read < count; read++) {
    const index = Math.round((read * (points - 1)) / Math.max(count - 1, 1))
    const point = run.recorded(SERIES, points - index)
    if (point) yield point
    if ((read + 1) % ROWS_AT_ONCE === 0) await yieldThread()
  }
}

/** A list under each name. `marked` has the places in those lists of the points that are bad. */
export async function dataOf(run: ScanRun) {
  const data: Lists<Value> = new Map()
  const errors: Lists<number> = new Map()
  const marked: number[] = []
  const hasErrors = (run.input.repeats ?? 1) > 1
  let index = 0

  for await (const { position, values, mark } of pointsOf(run, MOST_LISTED)) {
    for (const { name, value } of [...position, ...values]) put(data, name, index, value)
    for (const { name, error } of hasErrors ? values : []) put(errors, name, index, error ?? null)
    if (mark !== null) marked.push(index)
    index++
  }

  return {
    data: Object.fromEntries(data),
    ...(hasErrors && { errors: Object.fromEntries(errors) }),
    ...(marked.length > 0 && { marked }),
  }
}

/** A second quantity of one name, such as another image's sharpness, goes under "sharpness 2". */
function put<Item>(lists: Lists<Item>, name: string, index: number, item: Item | null): void {
  let key = name
  for (let nth = 2; lists.get(key)?.[index] !== undefined; nth++) key = `${name} ${nth}`

  const list = lists.get(key) ?? []
  list[index] = item
  lists.set(key, list)
}

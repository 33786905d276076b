/** A bridge outlives its engine, sets its own safe values, and leaves a report to be recorded. */
import { readdirSync, readFileSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { z } from 'zod'
import type { Entrusted } from '../../../instruments/contract.ts'
import { asSent, instrumentOf, toleranceAt } from '../../executor/lab-parameter.ts'
import type { Toolbox } from '../../executor/toolbox.ts'
import { enginesFolder } from '../../lab/locations.ts'
import type { Values } from '../../store/records.ts'
import type { SafeTry } from '../../store/safe-state-record.ts'

const OCCASION = 'Fiducial had gone down, so its bridge sent it.'

const Report = z.object({
  isOver: z.boolean(),
  tries: z.array(
    z.object({
      name: z.string(),
      to: z.union([z.number(), z.string()]),
      unit: z.string(),
      isFirst: z.boolean(),
      status: z.enum(['succeeded', 'failed', 'in-doubt']),
      problem: z.string(),
      startedAt: z.number().transform(Math.round),
      endedAt: z.number().transform(Math.round),
    }),
  ),
})

export type BridgeReport = {
  readonly instrument: string
  /** Until it is, more tries may follow. */
  readonly isOver: boolean
  readonly tries: readonly SafeTry[]
}

/** Leaves each bridge its share of `values`, and returns their names. `owner` is the engine's. */
export function entrust(toolbox: Toolbox, values: Values, owner: string): string[] {
  const bridges = [...toolbox.instruments].filter(([, instrument]) => instrument.entrust)

  for (const [name, instrument] of bridges) {
    const own = Object.entries(values).filter(([id]) => instrumentOf(id) === name)
    instrument.entrust?.({ values: entriesOf(toolbox, own), reportFile: fileOf(owner, name) })
  }
  return bridges.map(([name]) => name)
}

function entriesOf(toolbox: Toolbox, values: [string, Values[string]][]): Entrusted['values'] {
  return values.flatMap(([id, given]) => {
    const parameter = toolbox.parameters.find((each) => each.id === id)
    if (!parameter) return []

    const value = asSent(parameter, given)
    const tolerance = typeof value === 'number' ? toleranceAt(parameter, value) : 0
    return { name: parameter.name, value, unit: parameter.unit, tolerance }
  })
}

/** What the bridges of a dead engine have reported so far. */
export function reportsOf(owner: string): BridgeReport[] {
  return readdirSync(enginesFolder()).flatMap((file) => {
    const [of, instrument = '', ...ending] = file.split('.')
    return of === owner && ending.join() === 'report' ? (read(owner, instrument) ?? []) : []
  })
}

export function removeReports(owner: string, reports: readonly BridgeReport[]): void {
  for (const { instrument } of reports) rmSync(fileOf(owner, instrument), { force: true })
}

/** One that can't be read confirms nothing, so its values stay owed. */
function read(owner: string, instrument: string): BridgeReport | undefined {
  try {
    const report = Report.parse(JSON.parse(readFileSync(fileOf(owner, instrument), 'utf8')))
    const tries = report.tries.map(({ name, ...rest }) => {
      const parameter = `${instrument}.${name}`
      return { ...rest, parameter, instrument, occasion: OCCASION, from: undefined }
    })
    return { instrument, isOver: report.isOver, tries }
  } catch {
    return undefined
  }
}

function fileOf(owner: string, instrument: string): string {
  return join(enginesFolder(), `${owner}.${instrument}.report`)
}

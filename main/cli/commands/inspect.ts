/** The commands that only look. */
import { InputError } from '../../../instruments/errors.ts'
import { wholeRecord } from '../../store/whole-record.ts'
import { type CommonOptions, withEngine } from '../connection.ts'
import { print, printJson } from '../output.ts'
import { reportOf } from '../run-report.ts'
import { recordLines, runsLines } from '../text/runs.ts'
import { toolsLines } from '../text/tools.ts'

export function tools(options: CommonOptions): Promise<void> {
  return withEngine(options, 'read', async (api) => {
    const { tools, workflows } = await api.lab()

    if (options.json) printJson({ tools, workflows })
    else print(toolsLines(tools, workflows))
  })
}

export function runs(options: CommonOptions): Promise<void> {
  return withEngine(options, 'read', async (api) => {
    const runs = (await api.overview()).runs.toSorted((a, b) => a.id - b.id)

    if (options.json) printJson(runs.map(reportOf))
    else print(runsLines(runs))
  })
}

export function show(id: number, options: CommonOptions): Promise<void> {
  return withEngine(options, 'read', async (api) => {
    const { seq: _, runs, ...rows } = await wholeRecord(await api.pages({ run: id }))
    const run = runs.find((candidate) => candidate.id === id)
    if (!run) throw new InputError(`There is no run ${id}.`)

    if (options.json) {
      printJson({ ...reportOf(run), input: run.input, usage: run.usage?.models ?? [], ...rows })
    } else print(recordLines(run, { runs, ...rows }))
  })
}

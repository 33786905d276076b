/** The commands that only look. */
import { type CommonOptions, withEngine } from '../connection.ts'
import { print, printJson, printPieces } from '../output.ts'
import { recordAsJson, recordAsText } from '../record.ts'
import { reportOf } from '../run-report.ts'
import { runsLines } from '../text/runs.ts'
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
  return withEngine(options, 'read', (api) => {
    return printPieces(options.json ? recordAsJson(api, id) : recordAsText(api, id))
  })
}

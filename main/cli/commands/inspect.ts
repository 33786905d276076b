/** The commands that only look. */
import { isInForce } from '../../../common/text/grant-text.ts'
import { type CommonOptions, withEngine } from '../connection.ts'
import { print, printJson, printPieces, tell } from '../output.ts'
import { recordAsJson, recordAsText } from '../record.ts'
import { reportOf } from '../run-report.ts'
import { heldLine } from '../text/advice.ts'
import { grantsLines, runsLines } from '../text/runs.ts'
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

    const { first, heldBecause } = await api.queue.state()
    if (first && heldBecause) tell(heldLine(heldBecause, first), 'yellow')
  })
}

export function grants(options: CommonOptions): Promise<void> {
  return withEngine(options, 'read', async (api) => {
    const { runs, grants } = await api.overview()
    const byId = new Map(runs.map((run) => [run.id, run]))
    const inForce = grants.filter((grant) => isInForce(grant, byId.get(grant.run)))

    if (options.json) printJson(inForce)
    else print(grantsLines(inForce, await api.lab()))
  })
}

export function show(id: number, options: CommonOptions): Promise<void> {
  return withEngine(options, 'read', (api) => {
    return printPieces(options.json ? recordAsJson(api, id) : recordAsText(api, id))
  })
}

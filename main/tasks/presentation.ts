/** Settles how a run is shown, while its workflow and its lab are at hand. */

import type { Json, JsonObject } from '../../common/json.ts'
import { Presentation, Unit } from '../../common/presentation-schema.ts'
import { parseInput } from '../executor/parse-input.ts'
import type { Toolbox } from '../executor/toolbox.ts'
import type { Run } from '../store/records.ts'
import { LED_BY } from '../store/run-policy.ts'
import type { Declaration, LabView } from './declaration.ts'

/** As it will be stored. Throws InputError if it is malformed, or names what the lab lacks. */
export function presentationOf(
  workflow: Declaration,
  input: JsonObject,
  lab: Toolbox,
): Presentation {
  const stated = workflow.presentation?.(input, lab) ?? {}
  return { units: {}, ...parseInput(`The presentation of ${workflow.name}`, Presentation, stated) }
}

/** A key of a workflow's result that names a parameter has that parameter's unit. */
export function presentationWith(result: Json, run: Run, lab: Toolbox): Presentation {
  if (run.policy.ledBy !== 'workflow' || !run.presentation.units) return run.presentation

  const text = JSON.stringify(result) ?? ''
  const named = lab.parameters.filter(({ id }) => text.includes(`"${id}":`))
  const units = Object.fromEntries(named.map((each) => [each.id, Unit.parse(each)]))
  return { ...run.presentation, units: { ...units, ...run.presentation.units } }
}

/** Format 1 kept no units. Its runs get theirs from the first lab that has their instruments. */
export function fillInUnits({ store, toolbox, workflows }: LabView): void {
  const runs = store.runs.where(`${LED_BY} = 'workflow' AND presentation -> 'units' IS NULL`)
  const completed = runs.flatMap((run) => {
    const workflow = workflows.find(({ name }) => name === run.workflow)
    const units = unitsFor(run, workflow, toolbox)
    return units ? { ...run, presentation: { ...run.presentation, units } } : []
  })
  if (completed.length === 0) return

  // Not through the table, whose feed would have each run's end traced a second time.
  const update = store.sql('UPDATE runs SET presentation = ? WHERE id = ?')
  store.commit(() => {
    for (const run of completed) {
      update.run(JSON.stringify(presentationWith(run.result, run, toolbox)), run.id)
    }
  })
}

function unitsFor({ input }: Run, workflow: Declaration | undefined, lab: Toolbox) {
  try {
    return workflow && presentationOf(workflow, workflow.input.parse(input), lab).units
  } catch {
    return undefined
  }
}

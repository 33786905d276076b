import { InputError } from '../../common/errors.ts'
import { inspectImage } from '../../common/frames/read-image.ts'
import { lookUp } from '../../common/nearest-name.ts'
import { NO_MODEL } from '../assistant/effects/ask-model.ts'
import { locateImage } from '../executor/image-source.ts'
import { parseInput } from '../executor/parse-input.ts'
import { READ_ONLY } from '../executor/restrictions.ts'
import { checkRemit, checkSkills } from './remit.ts'
import { startable } from './remote-request.ts'
import type { NewRun } from './run-rows.ts'
import type { Services } from './services.ts'

/** Checks all that can be checked about a run before it is made. Throws InputError. */
export async function admit(
  services: Services,
  name: string,
  raw: unknown,
  folder: string,
): Promise<NewRun> {
  const { workflows, toolbox, model, store } = services
  const workflow = lookUp('workflow', name, startable(workflows), (each) => each.name)
  const given = parseInput(name, workflow.input, raw)
  const filledIn = await workflow.fillIn?.(given, services.lab.settingsFolders)
  const input = filledIn ? parseInput(name, workflow.input, filledIn) : given
  const opening = workflow.opening?.(input)

  if (!model && (workflow.needsModel?.(input) ?? opening)) throw new InputError(NO_MODEL)

  const remit = workflow.remit?.(input) ?? {}
  checkRemit(services, remit)
  await checkSkills(services, remit)

  const terms = (await workflow.grant?.(input, toolbox, folder)) ?? []
  const acts = terms.some(({ tool }) => toolbox.tool(tool).effect === 'act')
  if (acts && services.lab.readOnly) throw new InputError(`${READ_ONLY} ${name} would have to act.`)

  for (const source of [...(opening?.frames ?? []), ...(workflow.images?.(input) ?? [])]) {
    const image = locateImage(source, folder)
    if (typeof image === 'number') store.frames.get(image)
    else await inspectImage(image)
  }

  await workflow.estimate?.(input, services)
  return { workflow, input, folder, state: await workflow.load?.(input, services, folder) }
}

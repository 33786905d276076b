import { InputError } from '../../common/errors.ts'
import { inspectImage } from '../../common/frames/read-image.ts'
import type { JsonObject } from '../../common/json.ts'
import { lookUp } from '../../common/nearest-name.ts'
import { locateImage } from '../executor/image-source.ts'
import { parseInput } from '../executor/parse-input.ts'
import { READ_ONLY } from '../executor/restrictions.ts'
import type { NewRun } from './declaration.ts'
import { presentationOf } from './presentation.ts'
import type { Services } from './services.ts'

type Request = { readonly name: string; readonly input: unknown; readonly folder: string }

/** Checks all that can be checked about a run before it is made. `vet` adds checks from above. */
export async function admit(
  services: Services,
  { name, input: raw, folder }: Request,
  vet: (name: string, input: JsonObject) => Promise<void>,
): Promise<NewRun> {
  const { workflows, toolbox, store } = services
  const workflow = lookUp('workflow', name, workflows, (each) => each.name)
  const given = parseInput(name, workflow.input, raw)
  const filledIn = await workflow.fillIn?.(given, {
    toolbox,
    folder,
    folders: services.lab.settingsFolders,
  })
  const input = filledIn ? parseInput(name, workflow.input, filledIn) : given
  await vet(name, input)

  const terms = (await workflow.grant?.(input, toolbox, folder)) ?? []
  const mistake = terms.map(({ tool }) => toolbox.whyOutOfUse(tool)).find(Boolean)
  if (mistake) throw new InputError(mistake)

  const { whyUnwatched } = services.guard.interlocks
  if (whyUnwatched && terms.length > 0) throw new InputError(whyUnwatched)

  const acts = terms.some(({ tool }) => toolbox.tool(tool).effect === 'act')
  if (acts && services.lab.readOnly) throw new InputError(`${READ_ONLY} ${name} would have to act.`)

  const attached = workflow.opening?.(input).frames ?? []
  for (const source of [...attached, ...(workflow.images?.(input) ?? [])]) {
    const image = locateImage(source, folder)
    if (typeof image === 'number') store.frames.get(image)
    else await inspectImage(image)
  }

  presentationOf(workflow, input, toolbox)
  await workflow.estimate?.(input, services)
  return { workflow, input, folder, state: await workflow.load?.(input, services, folder) }
}

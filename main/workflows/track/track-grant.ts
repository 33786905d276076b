import { AXES, aim } from '../../executor/lab-imager.ts'
import type { Toolbox } from '../../executor/toolbox.ts'
import { fieldSizeOf } from '../../executor/tools/acquire-image.ts'
import type { GrantTerm } from '../../store/records.ts'
import { images, sets } from '../../tasks/grant-terms.ts'
import { mostImagesOf, planSearch } from './search-plan.ts'
import type { TrackInput } from './track-input.ts'

/** The images of the search, and one last move of each axis: onto the reference, or back. */
export async function trackGrant(input: TrackInput, lab: Toolbox): Promise<GrantTerm[]> {
  const imager = lab.imager(input.imager)
  const size = fieldSizeOf(imager, input.field ?? {})
  const { centre } = await aim(imager, input.field ?? {}, { x: size.width, y: size.height })
  const plan = planSearch(input, imager, centre)
  const { centres } = plan

  const times = mostImagesOf(plan)
  const moves = AXES.flatMap((axis) => {
    return imager.axes ? sets(imager.axes[axis], centres[axis], { times: 1, returns: true }) : []
  })
  return [images(imager, { size, centres }, { times, retakes: input.retakes }), ...moves]
}

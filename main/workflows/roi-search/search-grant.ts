import { InputError } from '../../../common/errors.ts'
import { formatNumber, formatValue } from '../../../common/frames/units.ts'
import { counted } from '../../../common/text/counted.ts'
import type { Range } from '../../../instruments/contract.ts'
import { AXES, limitsAlong } from '../../executor/lab-imager.ts'
import { checkLimit } from '../../executor/limits.ts'
import type { Toolbox } from '../../executor/toolbox.ts'
import type { GrantTerm } from '../../store/records.ts'
import { images, sets } from '../../tasks/grant-terms.ts'
import { countTiles } from '../tiles.ts'
import { checkTileCount, fieldOfPass, zoomsFor } from './passes.ts'
import { groundOf, stageOf } from './search-ground.ts'
import type { SearchInput } from './search-input.ts'

export function searchGrant(input: SearchInput, lab: Toolbox): GrantTerm[] {
  const ground = groundOf(input, lab)
  const { imager, area, field, centres, budget } = ground

  for (const axis of AXES) {
    const limited = limitsAlong(imager, axis)
    for (const edge of area[axis]) checkLimit(limited, edge, "the area's edge at")
    if (isEmpty(centres[axis])) {
      throw new InputError(`${limited.id}: the field is larger than the limits allow.`)
    }
  }
  checkTileCount(countTiles(area, field, 0))

  const lastMoves = stageOf(imager).map(({ axis, parameter }) => {
    return sets(parameter, centres[axis], { times: 1, returns: true })
  })
  return [images(imager, { size: field, centres }, { times: budget }), ...lastMoves]
}

/** The grant's terms bound the fields' centres, so their size is told here. */
export function searchEstimate(input: SearchInput, { toolbox }: { toolbox: Toolbox }): string[] {
  const ground = groundOf(input, toolbox)
  const describe = (zoom: number) => {
    const { width, height } = fieldOfPass(ground, zoom)
    return `${formatNumber(width)} × ${formatValue(height, ground.imager.driver.unit)}`
  }

  const [widest] = zoomsFor(input, ground)
  const tiles = countTiles(ground.area, ground.field, 0)
  return [
    `Without overlap, the area is ${counted(tiles, 'field')} of ${describe(1)}.`,
    widest ? `A first, coarse pass may take fields of up to ${describe(widest)}, inside it.` : '',
    input.target.description ? 'Each image is sent to the model.' : '',
  ].filter(Boolean)
}

function isEmpty([low, high]: Range): boolean {
  return low > high
}

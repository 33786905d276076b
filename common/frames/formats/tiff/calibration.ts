import type { Point } from '../../frame.ts'
import * as electron from './electron-microscopes.ts'
import * as light from './light-microscopes.ts'
import { omeScale } from './ome.ts'
import type { ScaleReader } from './scale.ts'
import { TAG, type Tags } from './tags.ts'

const VENDORS: readonly ScaleReader[] = [
  electron.fei,
  electron.zeissSem,
  electron.tescan,
  electron.tvips,
  electron.digitalMicrograph,
  electron.olympusSis,
  electron.jeol,
  light.zeissLsm,
  light.metaSeries,
  light.metaMorphStack,
  light.aperio,
  light.imageJ,
]

/**
 * A page's pixel size in um, from the first metadata that speaks of one. A resolution tag alone is
 * a printing size, which most writers fill in with 72 dpi.
 *
 * `leading` are the file's first two directories. Most writers describe all pages in the first, and
 * Olympus does in the second. Neither speaks for a page of another size, such as a thumbnail.
 */
export function pixelSizeOfTiff(page: number, own: Tags, leading: readonly Tags[]): Point | null {
  const [first = own] = leading
  const isAlike = (other: Tags) =>
    [TAG.width, TAG.height].every((side) => other.number(side) === own.number(side))
  const describing = [own, ...leading.filter(isAlike)]

  const scales = [
    light.microManager(own),
    omeScale(first, page, own.number(TAG.width)),
    ...describing.flatMap((tags) => VENDORS.map((read) => read(tags))),
  ]
  return scales.find((scale) => scale !== undefined) ?? null
}

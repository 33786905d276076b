import type { Frame, Point } from '../../../common/frames/frame.ts'
import { centrePixelOf, difference, pixelToStage } from '../../../common/frames/geometry.ts'
import { align } from './align.ts'
import { commonGrid, pointInUnit } from './common-grid.ts'
import { RELIABLE } from './confidence.ts'
import type { Match, MatchOptions } from './match.ts'
import type { Registration } from './register.ts'

export function registrationOf(reference: Frame, image: Frame): Registration {
  const grid = commonGrid(reference, image)
  const [best] = align(grid.template, grid.image, { minOverlap: 0.2, most: 1, allowCopies: false })
  const from = centrePixelOf(reference)
  const to = best ? grid.centreAt(best.offset) : centrePixelOf(image)
  const confidence = best?.confidence ?? 0

  return {
    dx: to.x - from.x,
    dy: to.y - from.y,
    confidence,
    reliable: confidence >= RELIABLE,
    ...inStageUnits(reference, image, to),
  }
}

export function matchesOf(template: Frame, image: Frame, options: MatchOptions): Match[] {
  const { minOverlap = 0.25, most = 1 } = options
  const grid = commonGrid(template, image)

  return align(grid.template, grid.image, { minOverlap, most, allowCopies: true }).map((found) => {
    const pixel = grid.centreAt(found.offset)
    return {
      pixel,
      stage: image.geometry && pixelToStage(image.geometry, pixel),
      score: found.agreement,
      overlap: found.overlap,
      confidence: found.confidence,
      reliable: found.confidence >= RELIABLE,
    }
  })
}

/** `pixel` is where the reference's centre lies in the image. */
function inStageUnits(reference: Frame, image: Frame, pixel: Point) {
  if (!reference.geometry || !image.geometry) return { shift: null, offset: null, unit: null }

  const { unit } = image.geometry
  const now = pixelToStage(image.geometry, pixel)
  const before = pixelToStage(reference.geometry, centrePixelOf(reference))
  return {
    shift: difference(now, pointInUnit(before, reference.geometry.unit, unit)),
    offset: difference(now, pixelToStage(image.geometry, centrePixelOf(image))),
    unit,
  }
}

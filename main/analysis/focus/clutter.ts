import { offThread } from '../../../common/worker/off-thread.ts'
import type { ProfileFeature } from '../profile/find-feature.ts'
import { isHot } from '../profile/hot-points.ts'
import { fitLine, type Sample, sumOf } from '../profile/samples.ts'
import { edge, gaussian, lorentzian, type Shape } from '../profile/shapes.ts'

/**
 * What a fitted feature leaves unexplained in a line, apart from noise, as a share of what it
 * explains. It is about 0 if the line crosses nothing else.
 */
export const clutterOf = offThread(import.meta.url, measureClutter)

export function measureClutter(values: readonly number[], feature: ProfileFeature): number {
  const finite = values.map((y, x) => ({ x, y })).filter(({ y }) => Number.isFinite(y))
  const samples = finite.filter((_, index) => !isHot(finite, index))
  const shapes = feature.shape === 'edge' ? [edge] : [gaussian, lorentzian]

  return Math.min(...shapes.map((shape) => clutterAround(samples, feature, shape)))
}

function clutterAround(samples: readonly Sample[], feature: ProfileFeature, shape: Shape): number {
  const { amplitude, centre, width } = feature
  const heightAt = (x: number) => amplitude * shape.value((x - centre) / width)
  const { residuals, misfit } = fitLine(samples.map(({ x, y }) => ({ x, y: y - heightAt(x) })))

  // Neighbouring points share the sample but not their noise.
  const shared = sumOf([...residuals.entries()], ([index, { y }]) => {
    return y * (residuals[index + 1]?.y ?? 0)
  })
  const byChance = (3 * misfit) / Math.sqrt(samples.length)

  // An edge explains much of a long line, but only its flank tells its width.
  return Math.max(0, shared - byChance) / (amplitude ** 2 * width)
}

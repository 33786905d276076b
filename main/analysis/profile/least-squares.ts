import { levenbergMarquardt } from 'ml-levenberg-marquardt'
import { inverse, Matrix } from 'ml-matrix'
import { gapAt, type Sample, sumOf } from './samples.ts'
import { type Curve, valueAt } from './shapes.ts'

export const PARAMETER_COUNT = 5

export type Fitted = { readonly curve: Curve; readonly misfit: number }

/** The library never takes a step back, so `start` must be close. Positions span 0 to 1. */
export function refine(samples: readonly Sample[], start: Curve): Fitted {
  const { offset, slope, amplitude, centre, width } = start
  const narrowest = Math.min(gapAt(samples, centre), width) / 2

  const { parameterValues, parameterError } = levenbergMarquardt(
    { x: samples.map(({ x }) => x), y: samples.map(({ y }) => y) },
    (parameters) => valueAt.bind(null, curveOf(start, parameters)),
    {
      jacobianFunction: (parameters) => gradientAt.bind(null, curveOf(start, parameters)),
      initialValues: [offset, slope, amplitude, centre, Math.log(width)],
      minValues: [-Infinity, -Infinity, -Infinity, 0, Math.log(narrowest)],
      maxValues: [Infinity, Infinity, Infinity, 1, Math.log(2)],
      maxIterations: 30,
      errorTolerance: 1e-16,
    },
  )
  return { curve: curveOf(start, parameterValues), misfit: parameterError }
}

/**
 * Standard errors. Each is the larger of the usual one, which assumes the same noise everywhere, and
 * the sandwich estimate (HC2), which sees that counts are noisier where they are higher. HC3 is
 * the wider, and holds where only a few points lie on the feature.
 */
export function errorsOf(samples: readonly Sample[], fitted: Fitted, kind: 'HC2' | 'HC3' = 'HC2') {
  const { curve, misfit } = fitted
  const power = kind === 'HC2' ? 1 : 2
  const jacobian = new Matrix(samples.map(({ x }) => gradientAt(curve, x)))
  const curvature = jacobian.transpose().mmul(jacobian)
  // The ridge keeps the matrix invertible for an edge that falls between two samples.
  const covariance = inverse(curvature.add(Matrix.eye(PARAMETER_COUNT).mul(1e-12)))
  const influence = jacobian.mmul(covariance)
  const leverage = Matrix.mul(influence, jacobian).sum('row')

  const evenNoise = misfit / (samples.length - PARAMETER_COUNT)
  const noise = samples.map(({ x, y }, row) => ({
    row,
    variance: (y - valueAt(curve, x)) ** 2 / Math.max(1 - (leverage[row] ?? 0), 0.01) ** power,
  }))

  function errorOf(column: number): number {
    const sandwich = sumOf(noise, ({ row, variance }) => influence.get(row, column) ** 2 * variance)
    return Math.sqrt(Math.max(sandwich, evenNoise * covariance.get(column, column)))
  }
  return { amplitude: errorOf(2), centre: errorOf(3), width: curve.width * errorOf(4) }
}

function curveOf({ shape, isLevel }: Curve, parameters: readonly number[]): Curve {
  const [offset = 0, slope = 0, amplitude = 0, centre = 0, logWidth = 0] = parameters
  return { shape, isLevel, offset, slope, amplitude, centre, width: Math.exp(logWidth) }
}

function gradientAt({ shape, isLevel, amplitude, centre, width }: Curve, x: number): number[] {
  const distance = (x - centre) / width
  const steepness = amplitude * shape.derivative(distance)
  return [1, isLevel ? 0 : x, shape.value(distance), -steepness / width, -steepness * distance]
}

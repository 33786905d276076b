/** A feature of unit height, as a function of the distance from its centre in widths (FWHM). */
export type Shape = {
  readonly name: 'peak' | 'edge'
  value(distance: number): number
  derivative(distance: number): number
}

/** A shape, scaled and placed on a straight line. */
export type Curve = {
  readonly shape: Shape
  readonly offset: number
  readonly slope: number
  /** The slope is held where it is, and not fitted. */
  readonly isLevel?: boolean
  readonly amplitude: number
  readonly centre: number
  readonly width: number
}

const FALLOFF = 4 * Math.LN2

export const gaussian: Shape = {
  name: 'peak',
  value: (distance) => Math.exp(-FALLOFF * distance ** 2),
  derivative: (distance) => -2 * FALLOFF * distance * gaussian.value(distance),
}

export const lorentzian: Shape = {
  name: 'peak',
  value: (distance) => 1 / (1 + 4 * distance ** 2),
  derivative: (distance) => -8 * distance * lorentzian.value(distance) ** 2,
}

/** A step blurred by a Gaussian, as a knife edge is by a beam. */
export const edge: Shape = {
  name: 'edge',
  value: (distance) => (1 + erf(Math.sqrt(FALLOFF) * distance)) / 2,
  derivative: (distance) => Math.sqrt(FALLOFF / Math.PI) * gaussian.value(distance),
}

/** Half Gaussian and half Lorentzian, as many diffraction peaks are. */
export const pseudoVoigt: Shape = {
  name: 'peak',
  value: (distance) => (gaussian.value(distance) + lorentzian.value(distance)) / 2,
  derivative: (distance) => (gaussian.derivative(distance) + lorentzian.derivative(distance)) / 2,
}

/** A super-Gaussian. Order 2 is the Gaussian, and higher ones tend to a box, as a slit's scan does. */
export function flatTop(order: number): Shape {
  const value = (distance: number) => 0.5 ** (Math.abs(2 * distance) ** order)
  const steepness = (distance: number) =>
    2 * Math.LN2 * order * Math.abs(2 * distance) ** (order - 1)
  return {
    name: 'peak',
    value,
    derivative: (distance) => -Math.sign(distance) * steepness(distance) * value(distance),
  }
}

/** A peak with its top moved `skew` half widths aside. The points at half height stay where they are. */
export function skewed(peak: Shape, skew: number): Shape {
  const stretchAt = (distance: number) => (distance < skew / 2 ? 1 + skew : 1 - skew)
  const unskewed = (distance: number) => (distance - skew / 2) / stretchAt(distance)
  return {
    name: 'peak',
    value: (distance) => peak.value(unskewed(distance)),
    derivative: (distance) => peak.derivative(unskewed(distance)) / stretchAt(distance),
  }
}

/** A step blurred by a Lorentzian, as an absorption edge is by its level's lifetime. */
export const arctangent: Shape = {
  name: 'edge',
  value: (distance) => 0.5 + Math.atan(2 * distance) / Math.PI,
  derivative: (distance) => (2 / Math.PI) * lorentzian.value(distance),
}

const LOGISTIC_RATE = 4 * Math.acosh(Math.SQRT2)

export const logistic: Shape = {
  name: 'edge',
  value: (distance) => 1 / (1 + Math.exp(-LOGISTIC_RATE * distance)),
  derivative: (distance) => LOGISTIC_RATE * logistic.value(distance) * logistic.value(-distance),
}

export function valueAt({ shape, offset, slope, amplitude, centre, width }: Curve, x: number) {
  return offset + slope * x + amplitude * shape.value((x - centre) / width)
}

/** Abramowitz and Stegun, formula 7.1.26: good to 1.5e-7. */
const ERF_TERMS = [1.061405429, -1.453152027, 1.421413741, -0.284496736, 0.254829592]

function erf(x: number): number {
  const t = 1 / (1 + 0.3275911 * Math.abs(x))
  const series = ERF_TERMS.reduce((sum, term) => (sum + term) * t, 0)
  return Math.sign(x) * (1 - series * Math.exp(-x * x))
}

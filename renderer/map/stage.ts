/** The lab's systems of coordinates. Frames share a map only if the same axes placed them. */
import type { Point } from '../../common/frames/frame.ts'
import { convertLength, isLengthUnit } from '../../common/frames/units.ts'
import type { InstrumentDescription } from '../../main/lab/description.ts'

type Imager = NonNullable<InstrumentDescription['imager']>

/** An imager, or a stage that has none. */
export type Stage = Pick<Imager, 'unit' | 'axes' | 'limits'> & {
  readonly name: string
  readonly imager: Imager | null
  /** Itself, and the imagers that ride on the same axes. */
  readonly sharers: readonly string[]
  /** Their usual fields, by the name of the tool that takes one. */
  readonly fields: ReadonlyMap<string, Imager['defaultField']>
}

export function stagesOf(instruments: readonly InstrumentDescription[]): Stage[] {
  const imagers = instruments.flatMap(({ name, imager }) => {
    return imager
      ? [{ name, imager, unit: imager.unit, axes: imager.axes, limits: imager.limits }]
      : []
  })
  const onAxes = (axes: Imager['axes']) =>
    imagers.filter((each) => axes && each.axes?.x === axes.x && each.axes.y === axes.y)

  const bare = instruments.flatMap(bareStageOf).filter(({ axes }) => onAxes(axes).length === 0)
  return [...imagers, ...bare].map((stage) => {
    const sharers = stage.axes && stage.imager ? onAxes(stage.axes) : [stage]
    const fields = sharers.flatMap(({ name, imager }) => {
      return imager ? [[`${name}.acquire_image`, imager.defaultField] as const] : []
    })
    return { ...stage, sharers: sharers.map(({ name }) => name), fields: new Map(fields) }
  })
}

/** How many of `to` make one of `from`, if the one can be had from the other. */
export function factorBetween(from: string, to: string): number | undefined {
  const isConvertible = from === to || (isLengthUnit(from) && isLengthUnit(to))
  return isConvertible ? convertLength(1, from, to) : undefined
}

/** Where the stage's axes are, going by a value for each parameter. */
export function placeFrom({ axes }: Stage, valueFor: (id: string) => unknown): Point | undefined {
  const [x, y] = axes ? [valueFor(axes.x), valueFor(axes.y)] : []
  const isPlace = typeof x === 'number' && typeof y === 'number' && Number.isFinite(x + y)
  return isPlace ? { x, y } : undefined
}

function bareStageOf({ name, parameters, imager }: InstrumentDescription) {
  const [x, y] = ['x', 'y'].map((axis) => parameters.find((each) => each.name === axis))
  if (imager || x?.kind !== 'number' || y?.kind !== 'number') return []
  if (x.unit !== y.unit || !isLengthUnit(x.unit)) return []

  const limits = { x: x.limits, y: y.limits }
  return [{ name, imager: null, unit: x.unit, axes: { x: x.id, y: y.id }, limits }]
}

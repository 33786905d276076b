import type { InstrumentDescription, ParameterDescription } from '../../main/lab/description.ts'

const MOST_USED = ['x', 'y', 'z', 'exposure', 'shutter']

/** A microscope's stage and light come before its many presets, whatever order its driver needs. */
export function parametersInOrder({ parameters, imager }: InstrumentDescription) {
  if (!imager) return parameters

  const axes: string[] = Object.values(imager.axes ?? {})
  function rank({ id, name }: ParameterDescription): number {
    if (axes.includes(id)) return -1
    return MOST_USED.includes(name) ? MOST_USED.indexOf(name) : MOST_USED.length
  }
  return parameters.toSorted((a, b) => rank(a) - rank(b))
}

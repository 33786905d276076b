/** How an instrument's rows are laid out. */
import type { InstrumentDescription, ParameterDescription } from '../../main/lab/description.ts'

const LINE_CHARACTERS = 20
const NUMBER_CHARACTERS = 8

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

/**
 * Whether a name needs a line of its own. It goes by the longest value that the row could show, so
 * that no control moves under the pointer when the value changes.
 */
export function isLong(name: string, choices?: readonly string[]): boolean {
  const widest = choices ? Math.max(0, ...choices.map(({ length }) => length)) : NUMBER_CHARACTERS
  return name.length + widest > LINE_CHARACTERS
}

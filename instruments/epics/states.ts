import { InputError } from '../../common/errors.ts'
import type { Channel } from './channel-access/channel.ts'

/** The names that a record gives its states. */
export function namedStates({ last }: Channel): string[] {
  return [...new Set(last?.states.filter(Boolean))]
}

/**
 * The PV's number for each choice. Choices that are all the record's own names go by name, in any
 * case and order. Others name the states from 0 up, unless the record says otherwise of one.
 */
export function numbersOf(id: string, choices: readonly string[], channel: Channel): number[] {
  const states = channel.last?.states ?? []
  const byName = choices.map((choice) => indexOf(choice, states))
  if (!byName.includes(-1)) return byName

  const isMisplaced = choices.some(
    (choice, position) =>
      !isAlike(choice, states[position] ?? '') && states.some((state) => isAlike(choice, state)),
  )
  const isTooMany = states.some(Boolean) && choices.length > states.length
  if (!isMisplaced && !isTooMany) return choices.map((_, position) => position)

  throw new InputError(
    `${id}: [${choices.join(', ')}] does not fit ${channel.name}, whose states are ` +
      `[${states.join(', ')}]. In values, use those names, or give yours in that order.`,
  )
}

/** Close is like closed, and Opened like open. */
function isAlike(a: string, b: string): boolean {
  const stem = (name: string) => name.toLowerCase().replace(/(?<=...)(ed|e)$/, '')
  return stem(a) === stem(b)
}

function indexOf(choice: string, states: readonly string[]): number {
  if (states.includes(choice)) return states.indexOf(choice)
  return states.findIndex((state) => state.toLowerCase() === choice.toLowerCase())
}

import type { Board } from './board.ts'
import { asParsed } from './halt.ts'

/** An Arduino resets when its port is opened, and its bootloader runs for about two seconds. */
const BOOT_MS = 2500
const OLDEST_VERSION = 1.1

/** These take axis words as offsets, or store a position, and move nothing. */
const SETS_OFFSET = /G0*(10|92|43\.1)(?![\d.])/
const GOES_HOME = /G0*(28|30)(?![\d.])/
const AXIS_WORD = /[XYZABCIJK][-+.\d]/

/** Sends nothing while a bootloader may be listening. A board that didn't reset has no banner. */
export async function awaitBoot(board: Board): Promise<void> {
  const version = await board.banner(BOOT_MS).catch(() => undefined)
  if (version !== undefined && version < OLDEST_VERSION) {
    throw new Error(`The board runs GRBL ${version}, and this driver needs ${OLDEST_VERSION}.`)
  }

  const { state } = await board.report().catch(() => {
    const heard = board.heard && ` It sent ${JSON.stringify(board.heard.slice(-60))}.`
    throw new Error(`No GRBL 1.1 answers.${heard} Check the port and baud, or reset the board.`)
  })
  if (/^(Run|Hold)/.test(state)) {
    throw new Error('The board is in the middle of a move. Let it end, or reset the board.')
  }
}

/** Why a board in this state takes no move, and what to do about it. Follows the stage's name. */
export function whyNotIdle(state: string, alarm?: string): string {
  const [name] = state.split(':')

  switch (name) {
    case 'Alarm':
      return `is locked${alarm ? ` by ${alarm}` : '.'} Call home, or unlock.`
    case 'Hold':
      return 'is in a feed hold. Stop or unlock drops the held move.'
    case 'Door':
      return 'was halted by its safety door. Close the door, then call unlock.'
    case 'Sleep':
      return 'is asleep. Call home, or unlock.'
    case 'Check':
      return 'is only checking G-code ($C). Call unlock.'
    default:
      return `is busy (${state}).`
  }
}

/** Of the answer to `$N`, a line that moves the stage. The board runs it after each reset and homing. */
export function startupMove(lines: readonly string[]): string | undefined {
  return lines.find((line) => {
    const code = /^\$N\d+=(.*)/.exec(asParsed(line))?.[1] ?? ''
    return GOES_HOME.test(code) || (AXIS_WORD.test(code) && !SETS_OFFSET.test(code))
  })
}

import { asParsed } from './halt.ts'

/** These take axis words as offsets, or store a position, and move nothing. */
const SETS_OFFSET = /G0*(10|92|43\.1)(?![\d.])/
const GOES_HOME = /G0*(28|30)(?![\d.])/
const AXIS_WORD = /[XYZABCIJK][-+.\d]/

/** Of the answer to `$N`, a line that moves the stage. The board runs it after each reset and homing. */
export function startupMove(lines: readonly string[]): string | undefined {
  return lines.find((line) => {
    const code = /^\$N\d+=(.*)/.exec(asParsed(line))?.[1] ?? ''
    return GOES_HOME.test(code) || (AXIS_WORD.test(code) && !SETS_OFFSET.test(code))
  })
}

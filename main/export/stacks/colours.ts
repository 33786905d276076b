import type { StackChannel } from './stack.ts'

const [BLUE, CYAN, GREEN, YELLOW] = ['0000FF', '00FFFF', '00FF00', 'FFFF00']
const [RED, MAGENTA, GREY] = ['FF0000', 'FF00FF', 'FFFFFF']

/** How microscopists are used to seeing them. */
const DYES: readonly (readonly [RegExp, string])[] = [
  [/dapi|hoechst|bfp|405/i, BLUE],
  [/cfp|turquoise|cerulean/i, CYAN],
  [/fitc|gfp|neon|488/i, GREEN],
  [/yfp|venus|citrine/i, YELLOW],
  [/tritc|rhodamine|rfp|cherry|tomato|texas|cy3|56[18]|594/i, RED],
  [/cy5|far.?red|64[07]/i, MAGENTA],
  [/bright|phase|trans|\b(bf|dic)\b/i, GREY],
]

/** Gives each of several channels its dye's colour, or else one that the others don't have. */
export function coloured(channels: readonly StackChannel[]): readonly StackChannel[] {
  if (channels.length === 1) return channels

  const known = channels.map(
    ({ name, colour }) => colour ?? DYES.find(([dye]) => dye.test(name))?.[1],
  )
  const free = [GREEN, MAGENTA, CYAN, YELLOW, RED, BLUE].filter((colour) => !known.includes(colour))
  return channels.map(({ name }, c) => ({ name, colour: known[c] ?? free.shift() ?? GREY }))
}

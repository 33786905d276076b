const [BLUE, CYAN, GREEN, YELLOW] = ['0000FF', '00FFFF', '00FF00', 'FFFF00']
const [RED, MAGENTA, GREY] = ['FF0000', 'FF00FF', 'FFFFFF']

/** How microscopists are used to seeing them. */
const DYES: readonly (readonly [RegExp, string])[] = [
  [/bright|phase|transmi|\b(bf|dic)\b/i, GREY],
  [/dapi|hoechst|bfp|405/i, BLUE],
  [/cfp|turquoise|cerulean/i, CYAN],
  [/fitc|gfp|neon|488/i, GREEN],
  [/yfp|venus|citrine/i, YELLOW],
  [/tritc|rhodamine|rfp|cherry|tomato|texas|cy3|56[18]|594/i, RED],
  [/cy5|far.?red|64[07]/i, MAGENTA],
]

/** As RRGGBB. Each has its own colour or its dye's, or else one that the others don't have. */
export function coloursOf(channels: readonly { name: string; colour?: string }[]): string[] {
  const known = channels.map(
    ({ name, colour }) => colour ?? DYES.find(([dye]) => dye.test(name))?.[1],
  )
  const free = [GREEN, MAGENTA, CYAN, YELLOW, RED, BLUE].filter((colour) => !known.includes(colour))
  return known.map((colour) => colour ?? free.shift() ?? GREY)
}

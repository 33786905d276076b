const PASSAGE = { lead: 12, length: 120 }

/** Text as a search compares it: without case or accents, and with "µm" as "um". */
export function foldForSearch(text: string): string {
  return text.normalize('NFKD').replace(/\p{M}/gu, '').toLowerCase().replaceAll('μ', 'u')
}

/** A line of `text`, from a little before `index`. */
export function passageAt(text: string, index: number): string {
  const start = text.lastIndexOf(' ', index - PASSAGE.lead) + 1
  const from = index - start > 2 * PASSAGE.lead ? index : start
  return (from > 0 ? '…' : '') + text.slice(from, from + PASSAGE.length)
}

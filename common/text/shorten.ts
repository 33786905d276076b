export function oneLine(text: string): string {
  return text.replace(/\s+/g, ' ').trim()
}

/** At most `most` UTF-16 units of the text, and never half of a character. */
export function firstOf(text: string, most: number): string {
  return text
    .slice(0, most)
    .replace(/\p{Surrogate}$/u, '')
    .toWellFormed()
}

/** As `firstOf`, followed by "…" if anything was left out. */
export function shortened(text: string, most: number): string {
  return text.length > most ? `${firstOf(text, most)}…` : text
}

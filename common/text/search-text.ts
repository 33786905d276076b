/** Text as a search compares it: without case or accents, and with "µm" as "um". */
export function foldForSearch(text: string): string {
  return text.normalize('NFKD').replace(/\p{M}/gu, '').toLowerCase().replaceAll('μ', 'u')
}

/** Control characters but tab and line feed, and the marks that reorder text on screen. */
const ACTED_ON = /[^\P{Cc}\t\n]|[\u202a-\u202e\u2066-\u2069]/gu

/** Spells out what a screen would act on. It does so as JSON does, so JSON text keeps its meaning. */
export function harmless(text: string): string {
  const spell = (mark: string) => `\\u${mark.charCodeAt(0).toString(16).padStart(4, '0')}`
  return text.replaceAll('\r\n', '\n').replace(ACTED_ON, spell)
}

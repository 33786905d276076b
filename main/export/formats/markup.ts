/** HTML and XML in which whatever is not itself `Markup` is text. */
export class Markup {
  readonly source: string

  constructor(source: string) {
    this.source = source
  }
}

export type Content = Markup | string | number | false | null | undefined | readonly Content[]

/** Tags a template. Its values are safe between tags, and in attributes within quotes. */
export function markup(template: TemplateStringsArray, ...values: readonly Content[]): Markup {
  return new Markup(String.raw({ raw: template }, ...values.map(sourceOf)))
}

export function sourceOf(content: Content): string {
  if (content instanceof Markup) return content.source
  if (Array.isArray(content)) return content.map(sourceOf).join('')
  if (content === false || content === null || content === undefined) return ''

  return printable(String(content)).replace(/[&<>"'\t\n\r]/g, referenceTo)
}

/**
 * XML has no way to hold most control characters, so each becomes its symbol, such as ␛. The marks
 * that would reorder the text around them go too.
 */
export function printable(text: string): string {
  const symbolOf = (control: string) => {
    const code = control.charCodeAt(0)
    return code < 0x20 ? String.fromCharCode(0x2400 + code) : '\ufffd'
  }
  return text.replace(/[^\P{Cc}\t\n\r]|[\p{Cs}\ufffe\uffff\u202a-\u202e\u2066-\u2069]/gu, symbolOf)
}

function referenceTo(character: string): string {
  return `&#${character.codePointAt(0)};`
}

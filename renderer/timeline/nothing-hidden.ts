type Node = { type: string; value?: string; children?: Node[] }

/** A list's numbers and a code block's language, which are shown in other ways or don't matter. */
const NO_CONTENT = /^[ \t>]*(\d+[.)][ \t]|```\w{1,12}\r?$)/gm

/**
 * A remark plugin for text that is approved and then acted on. Markdown can hide words, as in a
 * link's address or a table's spare cells. Such a text is shown exactly as it was written instead.
 */
export function nothingHidden() {
  return (root: Node, file: { toString(): string }) => {
    const source = file.toString()
    if (lettersIn(shownIn(root)) === lettersIn(source.replace(NO_CONTENT, ''))) return

    root.children = [{ type: 'code', value: source }]
  }
}

function shownIn({ type, value = '', children = [] }: Node): string {
  if (type === 'footnoteDefinition') return ''

  const width = type === 'table' ? children[0]?.children?.length : undefined
  const shown = width ? children.flatMap((row) => row.children?.slice(0, width) ?? []) : children
  return value + shown.map(shownIn).join('')
}

/** The stars of 2*3*4 count too, which would be taken for emphasis. */
function lettersIn(text: string): string {
  return text.match(/[\p{L}\p{N}]|(?<=\d)\*(?=\d)/gu)?.join('') ?? ''
}

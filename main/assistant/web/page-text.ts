/** A page's main text, as Markdown. No script is run, and nothing that it links to is fetched. */
import { MIMEType } from 'node:util'
import { InputError } from '../../../common/errors.ts'
import { oneLine } from '../../../common/text/shorten.ts'
import { onStoppableThread } from '../../../common/worker/off-thread.ts'

export type Download = { readonly url: string; readonly type: string; readonly bytes: Uint8Array }
export type Page = { readonly url: string; readonly title: string; readonly text: string }

const SHORTEST_ARTICLE = 100

export const pageOffThread = onStoppableThread(import.meta.url, pageOf)

export async function pageOf({ url, type, bytes }: Download): Promise<Page> {
  const { essence, params } = new MIMEType(type)
  if (essence === 'application/pdf') return { url, title: '', text: await textOfPdf(bytes) }
  if (!/^text\/|[/+](json|xml)$/.test(essence)) {
    throw new InputError(`${url}: It is ${essence}. Only HTML, text and PDF can be read.`)
  }

  const { default: sniffEncoding } = await import('html-encoding-sniffer')
  const label = params.get('charset') ?? undefined
  const encoding = sniffEncoding(bytes, {
    transportLayerEncodingLabel: label,
    defaultEncoding: 'UTF-8',
  })
  const text = new TextDecoder(encoding).decode(bytes)

  return essence.includes('html') ? articleOf(text, url) : { url, title: '', text }
}

async function articleOf(html: string, url: string): Promise<Page> {
  const [{ Readability }, { parseHTML }, parse5, { default: Turndown }] = await Promise.all([
    import('@mozilla/readability'),
    import('linkedom'),
    import('parse5'),
    import('turndown'),
  ])

  // linkedom needs the tags that a page may leave out, and parse5 puts them in as a browser does.
  const whole = parse5.serialize(parse5.parse(html))
  const parse = () => parseHTML(whole, { location: new URL(url) }).document
  const article = new Readability(parse()).parse()

  // A data sheet's figures are in tables, which Turndown would set one cell a paragraph.
  const markdown = new Turndown({ headingStyle: 'atx', codeBlockStyle: 'fenced' })
    .addRule('cell', { filter: ['td', 'th'], replacement: (text) => ` ${oneLine(text)} |` })
    .addRule('row', { filter: 'tr', replacement: (cells) => `\n|${cells}\n` })
    .addRule('power', { filter: 'sup', replacement: (text) => `^${text}` })
    .addRule('picture', { filter: 'img', replacement: () => '' })

  markdown.remove(['script', 'style', 'noscript', 'template'])

  // Readability takes an index or a table of contents for clutter, and leaves next to nothing.
  const main = markdown.turndown(article?.content ?? '')
  const text = main.length < SHORTEST_ARTICLE ? markdown.turndown(parse().body.innerHTML) : main
  if (text) return { url, title: article?.title ?? '', text }

  throw new InputError(`${url}: It holds no text. It may need JavaScript, which Firecrawl runs.`)
}

async function textOfPdf(bytes: Uint8Array): Promise<string> {
  const { extractText, getDocumentProxy } = await import('unpdf')
  const { text } = await extractText(
    await getDocumentProxy(new Uint8Array(bytes), { verbosity: 0 }),
  )
  return text.map((page, index) => `## Page ${index + 1}\n\n${page}`).join('\n\n')
}

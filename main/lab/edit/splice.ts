/**
 * Changes one value in YAML text. The document says where the value stands, and only those
 * characters are replaced: to print the whole document again would re-indent and re-wrap it.
 */
import {
  Document,
  isCollection,
  isMap,
  isNode,
  isPair,
  isScalar,
  parseDocument,
  visit,
  type YAMLMap,
  type YAMLSeq,
} from 'yaml'
import type { Json } from '../../../common/json.ts'
import { maskVariables } from '../../../common/yaml/variables.ts'

export type Key = string | number

type Collection = YAMLMap | YAMLSeq

/** A pair of a map or an item of a list. In a block list it starts at its dash. */
type Entry = { readonly start: number; readonly end: number; readonly value: unknown }

/** Sets the value at `path`, which is a new key or item if all but its last part exist. */
export function setIn(text: string, path: readonly Key[], value: Json): string {
  const { parent, key, entries, index } = locate(text, path)
  const entry = entries[index]
  if (!entry) return append(text, parent, entries, isMap(parent) ? { [key]: value } : [value])

  const [start = 0, end = 0] = isNode(entry.value) ? (entry.value.range ?? []) : []
  const isBlock = isCollection(entry.value) ? !entry.value.flow : text[end - 1] === '\n'
  if (start < end && !isBlock) return replace(text, start, end, inline(text, value, parent))

  // A key with nothing under it is null already.
  if (value === null && isBlock && isCollection(entry.value)) return empty(text, path, entry.value)

  const whole = isMap(parent) ? { [key]: value } : [value]
  if (parent.flow) return replace(text, entry.start, entry.end, flowEntry(text, whole))

  // A comment beside the key, as in `limits: # in mm`, stays beside it.
  const keyLine = text.slice(entry.start, endOfLine(text, entry.start))
  const comment = /^[^#]*?:(\s+#.*)$/.exec(keyLine)?.[1] ?? ''
  const [first, ...rest] = blockLines(text, whole)
  const lines = [first + comment, ...rest].join(newLineAt(text, entry.start))
  return replace(text, entry.start, endOfLine(text, entry.end), lines)
}

export function deleteIn(text: string, path: readonly Key[]): string {
  const { parent, entries, index } = locate(text, path)
  const [before, entry, after] = [entries[index - 1], entries[index], entries[index + 1]]
  if (!entry) return text

  const lineStart = startOfLine(text, entry.start)
  const lineEnd = parent.flow ? endOfLine(text, entry.end) : endOfBlock(text, entry)
  const beginsLine = text.slice(lineStart, entry.start).trim() === ''
  const hasOwnLines = beginsLine && (!parent.flow || (after && after.start > lineEnd))

  if (hasOwnLines) return text.slice(0, lineStart) + text.slice(lineEnd).replace(/^\r?\n?/, '')
  if (after) return replace(text, entry.start, after.start, '')
  return replace(text, before?.end ?? entry.start, entry.end, '')
}

function empty(text: string, path: readonly Key[], block: Collection): string {
  const keys = block.items.map((item, index) => (isPair(item) ? String(item.key) : index))
  return keys.reduceRight<string>((soFar, key) => deleteIn(soFar, [...path, key]), text)
}

function locate(text: string, path: readonly Key[]) {
  // What the reader would change is replaced by as many characters, so that offsets hold.
  const plain = maskVariables(text)
    .replace(/\r(?!\n)/g, '\n')
    .replaceAll('\u00a0', ' ')
  const parent = parseDocument(plain).getIn(path.slice(0, -1), true)
  if (!isCollection(parent)) throw new Error('It is written elsewhere in the file')

  const key = path.at(-1) ?? ''
  const index = isMap(parent)
    ? parent.items.findIndex((pair) => String(pair.key) === key)
    : Number(key)
  const entries = parent.items.map((item) => entryOf(plain, parent, item))
  return { parent, key, entries, index }
}

function entryOf(text: string, parent: Collection, item: unknown): Entry {
  const first = isPair(item) ? item.key : item
  const offset = isNode(first) ? (first.range?.[0] ?? 0) : 0
  const start = isMap(parent) || parent.flow ? offset : text.lastIndexOf('-', offset - 1)

  const end = text.slice(0, endOf(item)).trimEnd().length
  return { start, end, value: isPair(item) ? item.value : item }
}

/** A block's own range takes in the comments after it, which belong to what follows. */
function endOf(item: unknown): number {
  if (isPair(item)) return Math.max(endOf(item.key), endOf(item.value))
  if (isCollection(item) && !item.flow) return endOf(item.items.at(-1))
  return isNode(item) ? (item.range?.[1] ?? 0) : 0
}

function append(text: string, parent: Collection, entries: Entry[], addition: Json): string {
  const last = entries.at(-1)
  if (!last) {
    const [start = 0, end = 0] = parent.range ?? []
    return replace(text, start, end, inline(text, addition, parent))
  }

  const newLine = newLineAt(text, last.start)
  if (parent.flow) {
    const isOnePerLine = text.slice(startOfLine(text, last.start), last.start).trim() === ''
    const separator = isOnePerLine ? `,${newLine}` : ', '
    return replace(text, last.end, last.end, separator + flowEntry(text, addition))
  }

  const isSection = last.start === startOfLine(text, last.start) && isMap(parent)
  const end = isSection ? endOfComments(text, last.end, -1) : endOfBlock(text, last)
  const lines = [...(isSection ? [''] : []), ...blockLines(text, addition)]
  return replace(text, end, end, newLine + lines.join(newLine))
}

/** The comments after an entry that are indented under it are its own. */
function endOfBlock(text: string, { start, end }: Entry): number {
  return endOfComments(text, end, start - startOfLine(text, start))
}

/** The end of the line, or of the last of the comments after it that begin to the right of `column`. */
function endOfComments(text: string, offset: number, column: number): number {
  const end = endOfLine(text, offset)
  const comments = new RegExp(`^(\\s*[\\r\\n][ \\t\\u00a0]{${column + 1},}#.*)*`)
  return end + (comments.exec(text.slice(end))?.[0].length ?? 0)
}

/** Lists of plain values stay on one line, as in `scope.z: [-20, 20]`. */
function blockLines(text: string, value: Json): string[] {
  const document = new Document(value, { aliasDuplicateObjects: false })
  visit(document, {
    Seq(_, list) {
      list.flow = list !== document.contents && list.items.every(isScalar)
    },
  })

  const indent = /^\w+:.*[\r\n]+( +)\w/m.exec(text)?.[1]?.length ?? 2
  const style = { indent, lineWidth: 0, flowCollectionPadding: false, blockQuote: false }
  return document.toString(style).trimEnd().split('\n')
}

/** A lab that is written as JSON stays JSON, which also keeps a line break on one line. */
function inline(text: string, value: Json, parent?: Collection): string {
  const json = JSON.stringify(value)
  const isJson = text.trimStart().startsWith('{')
  if (isJson || json.includes('\\n')) return json

  const document = new Document(parent?.flow ? [value] : value, { aliasDuplicateObjects: false })
  const style = { collectionStyle: 'flow', lineWidth: 0, flowCollectionPadding: false } as const
  const written = document.toString(style).trimEnd()
  return parent?.flow ? written.slice(1, -1) : written
}

function flowEntry(text: string, collection: Json): string {
  return inline(text, collection).slice(1, -1)
}

/** The file's own line end, and the indentation that reaches the column of `offset`. */
function newLineAt(text: string, offset: number): string {
  return (/\r\n?|\n/.exec(text)?.[0] ?? '\n') + ' '.repeat(offset - startOfLine(text, offset))
}

function startOfLine(text: string, offset: number): number {
  const before = text.slice(0, offset)
  return Math.max(before.lastIndexOf('\n'), before.lastIndexOf('\r')) + 1
}

function endOfLine(text: string, offset: number): number {
  return offset + text.slice(offset).search(/[\r\n]|$/)
}

function replace(text: string, start: number, end: number, replacement: string): string {
  return text.slice(0, start) + replacement + text.slice(end)
}

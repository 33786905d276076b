import {
  type Document,
  isAlias,
  isMap,
  isNode,
  isScalar,
  isSeq,
  LineCounter,
  parseDocument,
  visit,
  type YAMLError,
} from 'yaml'
import { InputError, messageOf } from '../errors.ts'
import { checkDepth, isJsonObject, type JsonObject } from '../json.ts'
import { excessIn } from './bounds.ts'
import { maskVariables, unmaskVariables } from './variables.ts'

export type Path = readonly PropertyKey[]

/** A YAML file's content, which remembers where each part of it was written. */
export interface Source {
  /** With `${NAME}` unexpanded. */
  readonly written: JsonObject
  /** A single value as it was typed: `007`, where `written` has 7. */
  textAt(path: Path): string | undefined
  errorAt(path: Path, message: string): InputError
}

/** What a file is called, and a key by which to know one. */
export type FileKind = { readonly noun: string; readonly key: string }

const LAB_FILE: FileKind = { noun: 'lab file', key: 'instruments' }

const WINDOWS_PATH = /^([a-z]:|\.{1,2}|~)\\[^\\]/i
const BACKSLASH = "In double quotes, \\ begins an escape. Put a Windows path in 'single quotes'."
const STAR = 'A pattern that begins with * needs quotes, as in "*.set".'

const ADVICE: Partial<Record<YAMLError['code'], string>> = {
  BAD_DQ_ESCAPE: BACKSLASH,
  MULTIPLE_DOCS: 'A second document begins here. The file may hold only one.',
  TAB_AS_INDENT: 'This line is indented with a tab. YAML needs spaces.',
}

const PARSING = {
  merge: true,
  prettyErrors: false,
  // The library's own check takes a time that grows as the square of the number of keys.
  uniqueKeys: false,
  // It would print its warnings, which quote the file, straight to the terminal.
  logLevel: 'error',
} as const

export function parseSource(text: string, name: string, kind: FileKind = LAB_FILE): Source {
  const lineCounter = new LineCounter()
  const masked = maskVariables(withPlainSpacing(text))
  const excess = excessIn(masked)
  if (excess) throw new InputError(`${name}: ${excess}`)

  const document = parseDocument(masked, { ...PARSING, lineCounter })
  const errorOn = (offset: number, message: string) =>
    new InputError(`${name}, line ${Math.max(1, lineCounter.linePos(offset).line)}: ${message}`)

  const fence = masked.search(/^```/m)
  if (fence >= 0) throw errorOn(fence, 'Remove the ``` lines around the text.')

  const anchors = anchorsIn(document)
  visit(document, {
    Alias(_, alias) {
      if (!anchors.has(alias.source)) throw errorOn(alias.range?.[0] ?? 0, STAR)
    },
    Scalar(_, scalar) {
      // "C:\temp\new.tif" is valid YAML, for a name with a tab and a line break in it.
      const start = scalar.range?.[0] ?? 0
      const isEscaped = scalar.type === 'QUOTE_DOUBLE' && WINDOWS_PATH.test(masked.slice(start + 1))
      if (isEscaped) throw errorOn(start, BACKSLASH)
      if (typeof scalar.value === 'string') scalar.value = unmaskVariables(scalar.value)
    },
  })

  const [fault] = [...document.errors, ...document.warnings]
  if (fault) throw errorOn(fault.pos[0], ADVICE[fault.code] ?? `${fault.message}.`)

  const repeat = offsetOfRepeatedKey(document)
  if (repeat !== undefined) throw errorOn(repeat, 'This key is given twice. Keep one.')

  return {
    written: contentOf(document, name, kind),
    textAt(path) {
      const { node } = locate(document, path)
      return isScalar(node) && node.source ? unmaskVariables(node.source) : undefined
    },
    errorAt: (path, message) => errorOn(locate(document, path).offset, message),
  }
}

function anchorsIn(document: Document): Set<string | undefined> {
  const anchors = new Set<string | undefined>()
  visit(document, { Value: (_, { anchor }) => void anchors.add(anchor) })
  return anchors
}

function offsetOfRepeatedKey(document: Document): number | undefined {
  let offset: number | undefined

  visit(document, {
    Map(_, { items }) {
      const seen = new Set<unknown>()
      for (const key of items.map((pair) => pair.key).filter(isScalar)) {
        if (seen.has(key.value)) offset ??= key.range?.[0] ?? 0
        seen.add(key.value)
      }
    },
  })
  return offset
}

/** Text pasted from a web page has no-break spaces, which to YAML are letters. */
function withPlainSpacing(text: string): string {
  return text
    .replace(/\r\n?/g, '\n')
    .replace(/(?<=^|[:,-])[ \u00a0]+/gm, (spaces) => ' '.repeat(spaces.length))
}

function contentOf(document: Document, name: string, { noun, key }: FileKind): JsonObject {
  let content: unknown
  try {
    content = document.toJS()
    JSON.stringify(content) // An alias inside its own anchor makes a cycle, which this refuses.
  } catch (error) {
    throw new InputError(`${name}: ${messageOf(error).split('\n')[0]}.`)
  }

  checkDepth(content, `${name}: It`)
  if (isJsonObject(content)) return content
  const found = content === null ? 'It is empty' : `This isn't a ${noun}`
  throw new InputError(`${name}: ${found}. A ${noun} has keys such as "${key}:".`)
}

/** The node at a path, if any, and the offset of the deepest key on the way that exists. */
function locate(document: Document, path: Path): { node: unknown; offset: number } {
  let node: unknown = document.contents
  let offset = 0

  for (const key of path) {
    const parent = isAlias(node) ? node.resolve(document) : node
    const pair = isMap(parent)
      ? parent.items.find((item) => String(item.key) === String(key))
      : undefined
    node = isSeq(parent) ? parent.items[Number(key)] : pair?.value

    const marker = pair?.key ?? node
    if (isNode(marker)) offset = marker.range?.[0] ?? offset
  }

  return { node, offset }
}

import { globSync, readFileSync } from 'node:fs'
import { join, resolve } from 'node:path'

export const ROOT = resolve(import.meta.dirname, '../..')

const CODE_BLOCK = /^```(\w*)\n(.*?)^```$/gms

/** The README and the manual, each by its path in the project. */
export const PAGES = globSync(['README.md', 'docs/**/*.md'], { cwd: ROOT })
  .map((path) => path.replaceAll('\\', '/'))
  .sort()

export function proseOf(page) {
  return textOf(page).replace(CODE_BLOCK, '')
}

export function codeIn(page, language) {
  const blocks = [...textOf(page).matchAll(CODE_BLOCK)]
  return blocks.flatMap(([, tag, code]) => (tag === language ? code : []))
}

function textOf(page) {
  return readFileSync(join(ROOT, page), 'utf8').replaceAll('\r\n', '\n')
}

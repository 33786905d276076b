import { existsSync } from 'node:fs'
import { join, posix } from 'node:path'
import { expect, test } from 'vitest'
import { PAGES, proseOf, ROOT } from './pages.ts'

/** Where a page's links lead within the project. */
function linksIn(page) {
  const targets = [...proseOf(page).matchAll(/\]\((?!https?:)([^)#]*)(?:#([^)]*))?\)/g)]

  return targets.map(([, path, anchor]) => {
    return { page, file: path ? posix.join(posix.dirname(page), path) : page, anchor }
  })
}

/** As GitHub makes them from the headings. */
function anchorsOf(page) {
  return [...proseOf(page).matchAll(/^#+ (.+)/gm)].map(([, heading]) =>
    heading
      .toLowerCase()
      .replace(/[^\p{L}\p{N}_ -]/gu, '')
      .replaceAll(' ', '-'),
  )
}

const LINKS = PAGES.flatMap(linksIn)

test('every link leads to a file, and to a heading that it has', () => {
  const broken = LINKS.filter(({ file, anchor }) => {
    return !existsSync(join(ROOT, file)) || (anchor && !anchorsOf(file).includes(anchor))
  })

  expect(LINKS.length).toBeGreaterThan(PAGES.length)
  expect(broken).toEqual([])
})

test('every source file and folder that a page names is there', () => {
  const SOURCE = /`((?:main|instruments|renderer|electron|resources|test|scripts)\/[\w./-]*)`/g
  const named = PAGES.flatMap((page) => {
    return [...proseOf(page).matchAll(SOURCE)].map(([, path]) => ({ page, path }))
  })

  expect(named).not.toEqual([])
  expect(named.filter(({ path }) => !existsSync(join(ROOT, path)))).toEqual([])
})

import { describe, expect, test } from 'vitest'
import { whenFree, whenFreeSync } from '../../common/when-free.ts'
import { environmentWith } from '../../instruments/cameras/command/program.ts'

/** A rename that is refused with `code` a number of times, and then works. */
function refused(code, times) {
  const rename = () => {
    if (rename.tries++ < times) throw Object.assign(new Error(code), { code })
  }
  return Object.assign(rename, { tries: 0 })
}

describe.for(Object.entries({ whenFree, whenFreeSync }))('%s', ([, patiently]) => {
  const attempt = async (rename, platform) => patiently(rename, platform)

  test.for(['EPERM', 'EBUSY', 'EACCES'])('waits out %s on Windows', async (code) => {
    const rename = refused(code, 2)
    await attempt(rename, 'win32')

    expect(rename.tries).toBe(3)
  })

  test.for([
    ['ENOSPC', 'win32'],
    ['EPERM', 'linux'],
  ])('gives up at once at %s on %s', async ([code, platform]) => {
    await expect(attempt(refused(code, 1), platform)).rejects.toThrow(code)
  })

  test('tells of a file that stays open', async () => {
    await expect(attempt(refused('EBUSY', 100), 'win32')).rejects.toThrow('EBUSY')
  })
})

test("a camera program's Path takes the place of PATH on Windows, and only there", () => {
  const given = { Path: 'C:\\Camera\\bin' }
  const paths = (env) => Object.entries(env).filter(([name]) => /^path$/i.test(name))

  expect(paths(environmentWith(given, 'win32'))).toEqual([['PATH', given.Path]])
  expect(environmentWith(given, 'linux').Path).toBe(given.Path)
})

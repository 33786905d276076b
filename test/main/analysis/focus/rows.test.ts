import { readFileSync } from 'node:fs'
import { expect, test } from 'vitest'
import loadWabt from 'wabt'
import { packagePath } from '../../../../common/own-package.ts'

test('rows.wasm is what rows.wat compiles to', async () => {
  const read = (name) => readFileSync(packagePath('resources', 'wasm', name))
  const { buffer } = (await loadWabt())
    .parseWat('rows.wat', read('rows.wat').toString())
    .toBinary({})
  expect(Buffer.from(buffer)).toEqual(read('rows.wasm'))
})

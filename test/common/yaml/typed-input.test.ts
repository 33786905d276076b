import { expect, test } from 'vitest'
import { parseTypedInput } from '../../../common/yaml/typed-input.ts'

const read = (text) => parseTypedInput(text, '--input')

test.each([
  ['JSON', '{"z":1.5,"shutter":"open"}'],
  ['lines that end in CR', 'z: 1.5\rshutter: open\r'],
  ['no-break spaces from a web page', 'z:\u00a01.5\nshutter:\u00a0open'],
  ['a merged anchor', '<<: &near { z: 1.5 }\nshutter: open'],
])('reads %s', (_form, text) => {
  expect(read(text)).toEqual({ z: 1.5, shutter: 'open' })
})

test.each([
  ['{ image: C:\\temp\\new.tif }', { image: 'C:\\temp\\new.tif' }],
  ['{"image": "C:\\\\temp\\\\new.tif"}', { image: 'C:\\temp\\new.tif' }],
  ['{ message: "Focus, then look" }', { message: 'Focus, then look' }],
  [`{ command: echo \${HOME} }`, { command: `echo \${HOME}` }],
  ['{ values: [1, null], input: null }', { values: [1, null], input: null }],
])('keeps %s as it was meant', (text, input) => {
  expect(read(text)).toEqual(input)
})

test.each([
  ['{z:3}', '"z:3" needs a space after its colon'],
  ['{ z: 1,5 }', 'Write decimals with a point'],
  ['sites:\n  - { x: 0, y: 2,5 }', 'line 2: "5" follows a comma'],
  ['{ input: { sample: iron, annealed } }', '"annealed" has no value. If it is part of a text'],
  ['{ image: "C:\\temp\\new.tif" }', "Put a Windows path in 'single quotes'"],
  ['```yaml\nz: 3\n```', 'Remove the ``` lines'],
  ['3', "This isn't a valid input"],
  ['', 'It is empty'],
])('says what is wrong with %j', (text, message) => {
  expect(() => read(text)).toThrow(message)
})

import { join } from 'node:path'
import { expect, test } from 'vitest'
import { writeFiles } from '../../../support/child-process.ts'
import { scratchFolder } from '../../../support/scratch.ts'
import { labWith } from './labs.ts'

/** A device that follows Bluesky's protocols with neither library, whose methods are coroutines. */
const HEATER = `
class Heater:
    name, power = "heater", 0.0
    async def read(self): return {"heater": {"value": self.power, "timestamp": 0}}
    async def describe(self): return {"heater": {"dtype": "number", "shape": [], "units": "W"}}
    async def check_value(self, power):
        if power > 5: raise ValueError("too hot")
    async def set(self, power): self.power = power
`

const FILES = {
  'heaters.py': HEATER,
  'my devices.py': '\uFEFFfrom heaters import Heater\r\nprint("hello")\r\nheater = Heater()\r\n',
  'hutch/__init__.py': '',
  'hutch/parts.py': HEATER,
  'hutch/devices.py': 'from .parts import Heater\nbench = {"top": Heater()}\n',
  'helper.py': 'import json\n\ndef load():\n    return json.loads("{")\n',
  'raises.py': 'import helper\nhelper.load()\n',
  'syntax.py': 'a = 1\nb = = 2\n',
  'exits.py': 'import sys\nsys.exit("wrong hutch")\n',
  'imports.py': '\nimport no_such_library\n',
  'empty.py': 'speed = 3\n',
}

function ophydOn(folder, file, keys = {}) {
  return { driver: 'ophyd', module: join(folder, file), ...keys }
}

test('a module may import its siblings, or be part of a package', async (context) => {
  const folder = scratchFolder()
  writeFiles(folder, FILES)
  const hutch = ophydOn(folder, 'hutch/devices.py', { devices: ['bench.top'] })
  const lab = await labWith(context, ophydOn(folder, 'my devices.py'), { instruments: { hutch } })

  expect(lab.parameter('heater').unit).toBe('W')
  expect((await lab.set({ heater: 6 })).reason).toContain('too hot')
  expect((await lab.set({ heater: 2 })).result).toEqual({ heater: 2 })
  expect((await lab.attempt('hutch.set', { bench_top: 1 })).result).toEqual({ bench_top: 1 })
})

test.for([
  ['raises.py', {}, /helper\.py, line 4: JSONDecodeError/],
  ['syntax.py', {}, /syntax\.py, line 2: SyntaxError/],
  ['exits.py', {}, /exits\.py, line 2: SystemExit: wrong hutch/],
  ['imports.py', {}, /imports\.py, line 2: .*no_such_library/],
  ['absent.py', {}, /There is no file .*absent\.py/],
  ['empty.py', {}, /empty\.py defines no devices/],
  ['empty.py', { devices: ['speed'] }, /"speed" is of type int/],
  ['my devices.py', { devices: ['heeter'] }, /no device "heeter"\. Did you mean "heater"/],
  ['my devices.py', { imager: { detector: 'heater' } }, /no detector "heater"/],
])('%s with %o is out of use, and says why', async ([file, keys, words], context) => {
  const folder = scratchFolder()
  writeFiles(folder, FILES)
  await expect(labWith(context, ophydOn(folder, file, keys))).rejects.toThrow(words)
})

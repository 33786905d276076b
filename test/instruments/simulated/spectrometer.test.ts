import { readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { systemClock } from '../../../common/clock.ts'
import { readSpectrum } from '../../../instruments/simulated/spectrometer/read-spectrum.ts'
import { spectrometer } from '../../../instruments/simulated/spectrometer/spectrometer.ts'
import { scratchFolder } from '../../support/scratch.ts'
import { testData } from '../../support/test-data.ts'

async function connect(options = {}, stateFile = join(scratchFolder(), 'xas.json')) {
  const parsed = spectrometer.options.parse({ travelMs: false, ...options })
  const context = { clock: systemClock, name: 'xas', stateFile, resolvePath: (path) => path }
  const { energy, signal } = (await spectrometer.connect(parsed, context)).parameters

  async function measure(target, abort = new AbortController().signal) {
    await energy.write(target, { signal: abort, progress() {} })
    return (await signal.read()).value
  }
  return { energy, signal, measure, stateFile }
}

function read(text, detection?) {
  const file = join(scratchFolder(), 'sample.txt')
  writeFileSync(file, text)
  return readSpectrum(file, detection)
}

test('neither a restart nor watching the signal changes the noise', async () => {
  const [unbroken, broken] = [await connect(), await connect()]
  const first = await unbroken.measure(7130)
  const second = await unbroken.measure(7130)
  await broken.measure(7130)
  await broken.signal.read()

  const restarted = await connect({}, broken.stateFile)
  expect((await restarted.energy.read()).value).toBe(7130)
  expect(await restarted.measure(7130)).toBe(second)
  expect(second).not.toBe(first)
  expect(await (await connect({ seed: 2 })).measure(7130)).not.toBe(first)
})

test("noise is a share of the spectrum's height", async () => {
  const truth = await (await connect({ noise: false })).measure(7200)
  const { measure } = await connect({ noise: 0.01 })
  let squares = 0
  for (let i = 0; i < 200; i++) squares += ((await measure(7200)) - truth) ** 2

  expect(Math.sqrt(squares / 200) / 0.014).toBeCloseTo(1, 0.5)
})

test('a move that is stopped does not arrive', async () => {
  const { energy, measure } = await connect({ travelMs: 60_000 })
  await expect(measure(7200, AbortSignal.timeout(1))).rejects.toThrow()
  expect((await energy.read()).value).toBe(6900)
})

test.for([
  ['spaces', '7100.5 0.25\n7110 1.5\n7120 1\n'],
  ['a BOM, CRLF and labels', '\ufeffEnergy (eV),Mu\r\n7100.5,0.25\r\n7110,1.5\r\n7120,1\r\n,\r\n'],
  ['titles and blank rows', 'Iron foil, 10 K\nScan 3\n\n7100.5, 0.25\n\n7110, 1.5\r7120, 1 # end'],
  ['semicolons and decimal commas', 'E;mu\n7100,5;0,25\n7110;1,5\n7120;1\n'],
  ['tabs and decimal commas', '7100,5\t0,25\n7110\t1,5\n7120\t1\n'],
  ['quoted decimal commas', '"7100,5","0,25"\n7110,"1,5"\n7120,1\n'],
  ['descending and repeated energies', '7120 1\n7110 1\n7110 2\n7100.5 0.25\n'],
  ['keV in the second column', 'mu,Energy [keV]\n0.25,7.1005\n1.5,7.11\n1,7.12\n'],
  ['labels of several words', 'Mu\tPhoton energy in keV\n0.25\t7.1005\n1.5\t7.11\n1\t7.12'],
  ['Fortran numbers', '.71005D+04 .25E+00\n7110. 1.5\n7120 +1\n'],
  [
    'XDI fields',
    '# XDI/1.0\n# COLUMN.3: i0\n# Column.1: energy eV || PV:1\n# Column.2: ifluor\n#---\n' +
      '7100.5 1 4\n7110 6 4\n7120 2 2\n',
  ],
])('reads a file with %s', async ([, text]) => {
  const { limits, signalAt } = await read(text)
  expect(limits).toEqual([7100.5, 7120])
  expect([7100.5, 7110, 7120].map(signalAt)).toEqual([0.25, 1.5, 1])
})

test('takes transmission unless fluorescence is asked for', async () => {
  const text = '# energy itrans ifluor i0\n7000 1 3 2\n7010 1 5 4\n'
  expect((await read(text)).signalAt(7010)).toBeCloseTo(Math.log(4))
  expect((await read(text, 'fluorescence')).signalAt(7010)).toBeCloseTo(1.25)
})

test("turns a monochromator's angles into energies", async () => {
  const text = '# Column.1: angle degrees\n# Mono.d_spacing: 3.13555\n12.72 1\n30 0\n'
  expect((await read(text)).limits).toEqual([expect.closeTo(3954.1, 0), expect.closeTo(8979, 0)])
})

test.for([
  ['', 'no rows of two or more numbers'],
  ['E,mu\nn/a,0.25\n7110,1\n7120,2', 'line 2: "n/a" is not a number'],
  ['7100,1\n#DIV/0!,0.25\n7120,2', 'line 2: "#DIV/0!" is not a number'],
  ['7100,\n7110,1\n7120,2', 'line 1: expected 2 numbers, but found 1'],
  ['7100;0.5\n7,110;1.5', 'line 2: "7,110" has a comma'],
  ['7 100.5,1\n7 110.5,2', 'line 1: "7 100.5" is not a number'],
  ['7100 1 2\n7110 1 2', "3 columns don't say which is the signal"],
  ['energy i0 itrans\n7100 1 0\n7110 1 2', 'line 2: an intensity'],
  ['7100 1\n7100 2', 'at least two energies'],
])('names what is wrong with %j', async ([text, cause]) => {
  await expect(read(text)).rejects.toThrow(cause)
})

test('plays real XDI files as their normalised spectra', async (context) => {
  const spectra = JSON.parse(readFileSync(testData(context, 'xanes', 'normalised.json'), 'utf8'))
  expect(Object.keys(spectra)).toHaveLength(4)

  for (const [name, { e0, edgeStep, energy, norm }] of Object.entries(spectra)) {
    const { signalAt } = await readSpectrum(testData(context, 'xanes', name))
    const [below, above] = [e0 - 10, e0 + 10].map((at) => energy.findIndex((each) => each > at))
    const rise = (signalAt(energy[above]) - signalAt(energy[below])) / edgeStep
    expect(rise).toBeCloseTo(norm[above] - norm[below], 0.7)
  }
})

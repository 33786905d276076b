import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { systemClock } from '../../../common/clock.ts'
import { spectrometer } from '../../../instruments/simulated/spectrometer/spectrometer.ts'
import { scratchFolder } from '../../support/scratch.ts'

async function connect(options = {}, stateFile = join(scratchFolder(), 'xas.json')) {
  const parsed = spectrometer.options.parse({ travelMs: false, ...options })
  const context = { clock: systemClock, name: 'xas', stateFile, resolvePath: (path) => path }
  const { parameters, description } = await spectrometer.connect(parsed, context)
  const { energy, signal } = parameters

  async function measure(target, abort = new AbortController().signal) {
    await energy.write(target, { signal: abort, progress() {} })
    return (await signal.read()).value
  }
  return { energy, signal, measure, stateFile, description }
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

test('plays the columns that the lab file names, and says which', async () => {
  const sample = join(scratchFolder(), 'scans.spec')
  writeFileSync(sample, '#S 1\n1 2\n3 4\n#S 2\n#L th  Mon  Det\n7.1 4 2\n7.2 4 1\n')
  const columns = { energy: 1, i0: 'mon', it: 3 }
  const { measure, description } = await connect({
    sample,
    scan: 2,
    columns,
    noise: false,
    energyUnit: 'keV',
  })

  expect(await measure(7200)).toBeCloseTo(Math.log(4))
  expect(description).toContain('ln(Mon / Det)')
  await expect(connect({ scan: 2 })).rejects.toThrow('needs a sample')
  await expect(connect({ sample, columns, detection: 'fluorescence' })).rejects.toThrow(
    'other kind',
  )
})

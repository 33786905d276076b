import { expect, test } from 'vitest'
import { beamline, connect, freePort, labOn, softIoc } from './iocs.ts'

const temperature = { unit: 'K', pv: 'CRYO:SETP', readback: 'CRYO:TEMP', tolerance: 0.1 }

test.for([
  ['a readback', { temperature }, { temperature: 400 }, 'CRYO:SETP', 100],
  ['completion', { slow: { pv: 'SLOW' } }, { slow: 100 }, 'SLOW', 0],
])(
  'is in doubt when the IOC dies while a put awaits %s, and does not repeat it',
  async ([, parameters, targets, pv, initial], context) => {
    const ioc = await softIoc(context)
    const lab = await labOn(ioc, { parameters })
    const [[name, target]] = Object.entries(targets)

    const run = await lab.api.call({ tool: 'bl.set', input: targets })
    await expect.poll(() => ioc.get(pv)).toBe(target)
    await ioc.kill()
    await expect.poll(() => lab.outcomes(run)).toEqual(['in-doubt'])

    const restarted = await softIoc(context, ioc.port)
    await expect
      .poll(() => lab.read().catch(() => {}), { interval: 100 })
      .toEqual({ [name]: initial })
    expect(await restarted.get(pv)).toBe(initial)
    expect(await restarted.get('CRYO:PUTS')).toBe(0)
  },
)

test('goes offline with its IOC, and monitors again after a restart', async (context) => {
  const ioc = await softIoc(context)
  const { instrument, reports } = await connect(ioc, { parameters: { temperature } })

  await ioc.kill()
  await expect.poll(() => reports.offline).toContain(`the server at ${ioc.address}`)
  expect(await instrument.parameters.temperature.read()).toMatchObject({ quality: 'stale' })

  const restarted = await softIoc(context, ioc.port)
  await expect.poll(() => reports.offline).toBeUndefined()
  await restarted.put('CRYO:SETP.DRVH', 150)
  await expect.poll(() => instrument.parameters.temperature.limits).toEqual([4, 150])
})

test('still sets the PVs of one IOC when another is gone', async (context) => {
  const [ioc, motors] = await Promise.all([softIoc(context), beamline(context)])
  const parameters = { shutter: { pv: 'CRYO:SHUTTER' }, x: { motor: 'BL:x' } }
  const lab = await labOn([ioc, motors], { parameters })

  await motors.kill()
  await expect.poll(lab.read).toEqual({ shutter: 'Close', x: 0, quality: { x: 'stale' } })

  expect((await lab.set({ shutter: 'Open' })).status).toBe('succeeded')
  expect((await lab.set({ x: 1 })).reason).toMatch(/not connected. Nothing was sent/)
  expect((await lab.api.stop()).problems).toEqual([expect.stringContaining('BL:x.STOP')])
})

test('describes what the lab file tells while its IOC is yet to start', async (context) => {
  const port = await freePort()
  const address = `127.0.0.1:${port}`
  const parameters = { temperature, filter: { pv: 'FILTER' } }
  const [{ instrument, reports }, wrong] = await Promise.all([
    connect({ address }, { parameters }),
    connect({ address }, { parameters: { gap: { pv: 'GAP', unit: 'um' } } }),
  ])

  expect(reports.offline).toBe(
    `No server answers for CRYO:SETP, CRYO:TEMP, FILTER. Searched ${address}.`,
  )
  expect(Object.keys(instrument.parameters)).toEqual(['temperature'])

  await softIoc(context, port)
  await expect.poll(() => reports.offline).toBeUndefined()
  expect(instrument.parameters.filter.choices).toEqual(['None', 'Al', 'Cu'])
  await expect.poll(() => wrong.reports.offline).toContain('the lab file says um')
})

test('says that a PV of text is no parameter', async (context) => {
  const { reports } = await connect(await softIoc(context), { parameters: { p: { pv: 'TEXT' } } })
  expect(reports.offline).toMatch(/^TEXT holds text, not a number or an enum\. .* text: true/)
})

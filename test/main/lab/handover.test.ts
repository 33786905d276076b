import { describe, expect, test } from 'vitest'
import { z } from 'zod'
import { keepConnected } from '../../../instruments/keep-connected.ts'
import { openLab, sweep } from '../../support/open-lab.ts'
import { makeRig } from '../../support/rig.ts'

const SAFE = { safeState: { 'rig.shutter': 'closed', 'far.shutter': 'closed' } }

/** `rig` is behind a port that only one program can have. `far` is another, and `whole` is made of `rig`. */
async function labWithPort(keys = {}, more = {}) {
  const [rig, far] = [makeRig(), makeRig()]
  const port = { owner: undefined, opened: 0, reads: 0 }
  rig.on.read = async (name) => {
    port.reads++
    return rig.values[name]
  }

  async function connect(options, context) {
    const { reconnect, close } = await keepConnected(context, async () => {
      if (port.owner) throw new Error('The port is busy.')
      Object.assign(port, { owner: 'fiducial', opened: port.opened + 1 })
      return { close: async () => void Object.assign(port, { owner: undefined }) }
    })
    return { ...(await rig.driver.connect(options, context)), reconnect, close }
  }

  const whole = { driver: 'camera-on-stage', camera: 'far', x: 'rig.x', y: 'rig.y' }
  const instruments = { rig: { driver: 'rig' }, far: { driver: 'far' }, whole }
  const drivers = {
    rig: async () => ({ options: z.object({}), connect }),
    far: async () => far.driver,
  }
  const lab = await openLab({ rig, drivers, keys: { instruments, ...keys }, ...more })

  return {
    ...lab,
    far,
    port,
    release: (instrument = 'rig', asIs = false) => lab.api.handover.release({ instrument, asIs }),
    takeBack: (instrument = 'rig') => lab.api.handover.takeBack({ instrument }),
    released: () =>
      lab.engine.description.instruments.filter((it) => it.isReleased).map((it) => it.name),
    titles: () => lab.store.runs.where('1 ORDER BY id').map(({ title }) => title),
  }
}

test('closes the port, leaves it alone, refuses calls with the remedy, and comes back unmoved', async () => {
  const lab = await labWithPort({ ...SAFE, limits: { 'rig.z': [0, 5] } })
  await lab.release()
  expect(lab.port.owner).toBeUndefined()
  expect(lab.released()).toEqual(['rig', 'whole'])
  expect([lab.rig.ledger, lab.far.ledger]).toEqual([['shutter=closed'], []])

  const { reads } = lab.port
  Object.assign(lab.rig.values, { shutter: 'open', z: 4 })
  await lab.pass(600_000)
  expect(lab.port).toMatchObject({ opened: 1, reads })
  await expect(lab.call('rig.set', { z: 1 })).rejects.toThrow('fiducial take-back rig')
  await expect(lab.call('whole.acquire_image')).rejects.toThrow('whole is released')
  await expect(lab.api.reconnect({ instrument: 'rig' })).rejects.toThrow('is released')
  expect((await lab.call('far.set', { z: 1 })).status).toBe('completed')

  expect(await lab.takeBack('whole')).toEqual(['rig', 'whole'])
  await lab.pass(600_000)
  expect(lab.rig.ledger).toEqual(['shutter=closed'])
  expect((await lab.call('rig.set', { z: 6 })).error).toContain('limits 0 to 5 um')
  expect((await lab.call('whole.acquire_image')).status).toBe('completed')
  expect(lab.titles()).toEqual(
    expect.arrayContaining([
      'Safe state: rig.shutter closed',
      'Release rig, whole',
      'Take back rig, whole',
    ]),
  )
})

test('an instrument that is made of others takes them with it', async () => {
  const lab = await labWithPort()
  expect((await lab.release('whole')).instruments).toEqual(['rig', 'far', 'whole'])
  await lab.takeBack('far')

  await lab.release('rig')
  await lab.release('far')
  expect(await lab.takeBack('rig')).toEqual(['rig'])
  expect(lab.released()).toEqual(['far', 'whole'])
})

test('it stays released if its own software still has it, and does not snatch it later', async () => {
  const lab = await labWithPort()
  await lab.release()
  lab.port.owner = 'vendor'
  await expect(lab.takeBack()).rejects.toThrow(/still released.*The port is busy.*close that/)

  lab.port.owner = undefined
  await new Promise((resolve) => setTimeout(resolve, 400))
  expect([lab.port.owner, lab.released()]).toEqual([undefined, ['rig', 'whole']])
  await lab.takeBack()
  await expect(lab.takeBack()).rejects.toThrow('rig is not released.')
})

test('it is refused under a call or a run, and a paused run is asked about what changed', async () => {
  const lab = await labWithPort()
  const gate = Promise.withResolvers()
  lab.rig.on.expose = () => gate.promise
  const run = await lab.approved('scan', sweep(3, { imager: 'rig' }))
  await lab.sent('image@0,0')
  await expect(lab.release()).rejects.toThrow('A call on rig is under way')

  await lab.api.pause({})
  gate.resolve()
  await lab.settled(run)
  await lab.release()
  await expect(lab.resume(run)).rejects.toThrow('rig is released')

  lab.rig.values.x = 7
  await lab.takeBack()
  await lab.resume(run)
  expect((await lab.question()).text).toContain('rig.x was 0 um and is now 7 um')
  await expect(lab.release()).rejects.toThrow(`Run ${run.id} is using rig`)
})

describe('with a safe state', () => {
  test('Stop says what it could not reach, makes the rest safe, and owes nothing', async () => {
    const lab = await labWithPort(SAFE)
    const { warnings } = await lab.api.handover.plan({ instrument: 'rig' })
    expect(warnings).toEqual([expect.stringContaining('can set rig.shutter to closed')])
    await lab.release('rig', true)

    const { problems } = await lab.api.stop()
    expect(problems[0]).toBe("Stop can't reach rig: it is released. Stop it in its own software.")
    expect(await lab.api.unsafe()).toEqual([])
    expect(lab.far.values.shutter).toBe('closed')

    await lab.takeBack()
    await lab.pass(10_000)
    expect([lab.rig.ledger, lab.rig.stops]).toEqual([[], 0])
    await lab.api.stop()
    expect(lab.rig.ledger).toEqual(['shutter=closed'])
  })

  test('one that will not go safe is kept, unless the operator releases it as it is', async () => {
    const lab = await labWithPort(SAFE)
    lab.rig.on.write = () => Promise.reject(new Error('Stuck.'))
    const refused = expect(lab.release()).rejects.toThrow(/not released.*Stuck.*as it is/)
    await lab.pass(10_000)
    await refused
    expect(lab.engine.guard.warning).toContain('Stuck')

    await lab.release('rig', true)
    expect([lab.engine.guard.warning, lab.engine.guard.whyHeld]).toEqual(['', ''])
  })

  test('a shutter is not closed under a run on another instrument', async () => {
    const lab = await labWithPort(SAFE)
    const gate = Promise.withResolvers()
    lab.rig.on.expose = () => gate.promise
    const run = await lab.approved('scan', sweep(1, { imager: 'rig' }))
    await lab.sent('image@0,0')

    await expect(lab.release('far')).rejects.toThrow(`far.shutter to closed under run ${run.id}`)
    gate.resolve()
    expect([(await lab.settled(run)).status, lab.far.ledger]).toEqual(['completed', []])
  })
})

test('while an interlock is not watched the lab is safe and takes no act, and none is saved up', async () => {
  const interlocks = [{ parameter: 'rig.signal', within: [-1, 1] }]
  const replies = [{ calls: [{ name: 'far_set', arguments: { z: 2 } }] }, { text: 'Refused.' }]
  const lab = await labWithPort({ ...SAFE, interlocks, approval: { '*': 'allow' } }, { replies })
  const scan = { axes: [{ parameter: 'far.z', from: 1, to: 2, points: 2 }], measure: 'far.z' }

  expect((await lab.release()).warnings[1]).toContain("interlock on rig.signal can't be watched")
  await lab.aWhile()
  expect(lab.far.ledger).toEqual(['shutter=closed'])

  const why = 'The interlock on rig.signal is not watched. rig is released'
  await expect(lab.api.start({ workflow: 'scan', input: scan })).rejects.toThrow(why)
  expect((await lab.call('far.set', { shutter: 'open' })).error).toContain(why)
  expect(lab.outcomes(await lab.settled(await lab.chat()))).toEqual(['refused'])

  await lab.takeBack()
  await lab.aWhile()
  expect([lab.far.ledger, lab.engine.guard.interlocks.reason]).toEqual([['shutter=closed'], ''])
  lab.rig.values.z = 3
  await lab.aWhile()
  expect(lab.engine.guard.interlocks.reason).toContain('rig.signal read 6 V')
})

test('a driver that tells of a long wait holds up nothing, and is told when to give up', async () => {
  const contexts = []
  const connect = (_options, context) => {
    contexts.push(context)
    context.reportOffline('Making an environment.')
    return new Promise((_resolve, reject) => context.signal.addEventListener('abort', reject))
  }
  const whole = { driver: 'camera-on-stage', camera: 'far', x: 'rig.x', y: 'rig.y' }
  const lab = await openLab({
    keys: { instruments: { rig: { driver: 'rig' }, far: { driver: 'far' }, whole } },
    drivers: { far: async () => ({ options: z.object({}), connect }) },
  })
  const progress = () => lab.engine.description.instruments.map(({ connecting }) => connecting)
  expect((await lab.call('rig.set', { z: 1 })).status).toBe('completed')

  contexts[0].reportOffline('Installing.')
  expect(progress()).toEqual([null, 'Installing.', 'It is waiting for far.'])
  await lab.api.handover.release({ instrument: 'far' })
  expect(progress()).toEqual([null, null, null])
})

test.for([
  [0, []],
  [3, ['shutter=closed']],
])(
  'an interlock that is slow to connect holds the lab, and then at %d sends %j',
  async ([height, sent]) => {
    const far = makeRig()
    const ready = Promise.withResolvers()
    async function connect(options, context) {
      context.reportOffline('Installing.')
      await ready.promise
      context.reportOnline()
      return far.driver.connect(options, context)
    }
    const lab = await openLab({
      keys: {
        instruments: { rig: { driver: 'rig' }, far: { driver: 'far' } },
        interlocks: [{ parameter: 'far.z', within: [-1, 1] }],
        safeState: { 'rig.shutter': 'closed' },
      },
      drivers: { far: async () => ({ options: z.object({}), connect }) },
    })
    expect((await lab.call('rig.set', { z: 1 })).error).toContain('until it has connected')
    expect(lab.rig.ledger).toEqual([])

    far.values.z = height
    ready.resolve()
    await lab.aWhile()
    expect([lab.rig.ledger, lab.engine.guard.interlocks.reason !== '']).toEqual([
      sent,
      height !== 0,
    ])
  },
)

import { expect, test } from 'vitest'
import { beads, historiesIn, openScope, witnessed } from '../../../support/micro-manager.ts'
import { makeRig } from '../../../support/rig.ts'

const SLOW = 60_000
const safeState = { 'scope.shutter': 'closed' }
const [OPEN, CLOSE] = ['TShutter.ShutterState=True', 'TShutter.ShutterState=False']

const soon = (read) => expect.poll(read, { timeout: 20_000, interval: 10 })

test('SequenceTester sees nothing sent on connecting, and then each act in order', {
  timeout: SLOW,
}, async (context) => {
  const config = witnessed(
    'Property,TSwitcher,State,4',
    'ConfigGroup,System,Startup,TAutofocus,ContinuousFocus,On',
    'ConfigGroup,Channel,Green,TSwitcher,State,2',
  )
  const lab = await openScope(context, config, { keys: { safeState } })

  const frames = [await lab.snap()]
  await lab.set({ z: 3, exposure: 7, Channel: 'Green' })
  frames.push(await lab.snap({ x: 20, y: -10 }))

  expect(await lab.call('full_focus')).toEqual({ z: 3 })
  await lab.set({ System: 'Startup', focusOffset: 2 })
  expect(await lab.read('focusLock')).toEqual({ focusLock: 'locked' })
  expect((await lab.attempt('set', { z: 9 })).reason).toContain('Continuous focus is holding')
  frames.push(await lab.snap())

  await lab.api.stop()
  await lab.set({ autoshutter: 'off' })
  frames.push(await lab.snap())

  const [connected, moved, focused, stopped] = historiesIn(context, frames)
  const xy = (x, y) => [`TXYStage.XPositionSteps=${x}`, `TXYStage.YPositionSteps=${y}`]
  expect(connected).toEqual([OPEN])
  expect(moved).toEqual([
    CLOSE,
    ...['TSwitcher.Position=2', 'TZStage.ZPositionUm=3.0', 'TCamera.Exposure=7.0'],
    ...[...xy(200, 0), ...xy(200, -100)],
    OPEN,
  ])
  expect(focused).toEqual([
    CLOSE,
    'TAutofocus.FullFocus',
    ...['TSwitcher.Position=4', 'TAutofocus.ContinuousFocusEnabled=True', 'TAutofocus.Offset=2.0'],
    OPEN,
  ])
  expect(new Set(stopped)).toEqual(new Set([CLOSE, 'TXYStage.Stop', 'TZStage.Stop']))
})

test('after the safe state no image is taken until the light is restored', {
  timeout: SLOW,
}, async (context) => {
  const lab = await openScope(context, beads(64), { keys: { safeState } })
  await lab.set({ exposure: 700 })
  const axes = [{ parameter: 'scope.z', from: 1, to: 2, points: 2 }]
  const scan = await lab.approved('scan', { axes, imager: 'scope' })

  expect(lab.store.questions.where('1')[0].text).not.toContain('Mind')
  await soon(() => lab.peek('shutter')).toBe('open')
  await lab.pass(250) // The guard too has seen it open.
  expect(await lab.api.stop()).toEqual({ problems: [] })
  expect((await lab.ended(scan)).status).toBe('stopped')
  expect(await lab.read()).toMatchObject({ shutter: 'closed', autoshutter: 'blocked' })

  const { status, reason } = await lab.attempt('acquire_image', { x: 50 })
  expect({ status, ...(await lab.read('x')) }).toEqual({ status: 'refused', x: 0 })
  expect(reason).toContain('Set scope.autoshutter to on')

  await lab.ended(await lab.api.resume({ run: scan.id }))
  await lab.answer('retry')
  expect((await lab.question()).text).toBe(
    'The safe state has been sent: scope.autoshutter was on and is now blocked.',
  )
  await lab.answer('restore')
  await soon(() => lab.store.runs.get(scan.id).status).toBe('completed')
  expect(await lab.read()).toMatchObject({ shutter: 'closed', autoshutter: 'on', z: 2 })

  await lab.pass(6 * 60_000)
  expect(await lab.read('autoshutter')).toEqual({ autoshutter: 'on' })
})

test('an interlock retracts a locked focus, and all is put back when it clears', {
  timeout: SLOW,
}, async (context) => {
  const rig = makeRig()
  const keys = {
    instruments: { rig: { driver: 'rig' } },
    safeState: { ...safeState, 'scope.z': -30 },
    interlocks: [{ parameter: 'rig.signal', within: [-10, 10], resumeAfter: '100ms' }],
  }
  const lab = await openScope(context, beads(64), { rig, keys })
  await lab.set({ z: 2, exposure: 600, continuousFocus: 'on' })
  const before = await lab.read()
  const axes = [{ parameter: 'scope.x', from: 15, to: 0, points: 2 }]
  const scan = await lab.approved('scan', { axes, imager: 'scope' })

  await soon(() => lab.peek('shutter')).toBe('open')
  rig.values.z = 20
  await soon(() => lab.peek('z')).toBe(-30)
  const safe = await Promise.all(['shutter', 'autoshutter', 'continuousFocus'].map(lab.peek))
  expect(safe).toEqual(['closed', 'blocked', 'off'])

  rig.values.z = 0
  await soon(() => lab.store.runs.get(scan.id).status).toBe('completed')
  expect(await lab.read()).toEqual(before)
})

test('with no safe state, Stop halts a move and leaves the light off but ready', {
  timeout: SLOW,
}, async (context) => {
  const lab = await openScope(context, beads(64, 'Property,XY,Velocity,0.05'))
  await lab.set({ shutter: 'open' })
  const move = await lab.api.call({ tool: 'scope.set', input: { x: 3000 } })
  await soon(() => lab.peek('x')).toBeGreaterThan(1)

  expect(await lab.api.stop()).toEqual({ problems: [] })
  expect(lab.outcomes(await lab.ended(move))).toEqual(['stopped'])
  const halted = await lab.read('x', 'shutter', 'autoshutter')
  expect(halted).toMatchObject({ shutter: 'closed', autoshutter: 'on' })

  await lab.snap()
  expect(await lab.read('x', 'shutter', 'autoshutter')).toEqual(halted)
})

test("a preset is held to the limits, and its doing is the run's own", {
  timeout: SLOW,
}, async (context) => {
  const config = beads(
    64,
    'ConfigGroup,Height,Load,Z,Position,-200',
    'ConfigGroup,Height,Near,Z,Position,15',
    'ConfigGroup,Height,Work,Z,Position,5',
    'ConfigGroup,Lamp,On,Shutter,State,1',
    'ConfigGroup,Pace,Short,Camera,Exposure,2',
    'ConfigGroup,Pace,Long,Camera,Exposure,4',
    'Property,Both,PhysicalStage-1,Z',
  ).replace('Property,Core,Initialize,1', 'Device,Both,Utilities,Multi Stage\n$&')
  const keys = { safeState, limits: { 'scope.z': [-20, 20] }, maxStep: { 'scope.z': 8 } }
  const lab = await openScope(context, config, { keys })

  const reasonFor = async (Height) => (await lab.attempt('set', { Height })).reason
  expect(await reasonFor('Load')).toContain('scope.z: -200 um is outside the limits')
  expect(await reasonFor('Near')).toContain('more than 8 um at once')
  expect((await lab.attempt('set', { Height: 'Work' })).summary).toBe(
    'Set scope.Height (none) → Work (with scope.z 0 → 5 um)',
  )

  await lab.set({ Pace: 'Short' })
  const sites = [{ x: 0, y: 0, set: { 'scope.Pace': 'Long' } }]
  const survey = await lab.approved('survey', { imager: 'scope', sites, times: 2, every: 0.01 })
  expect((await lab.ended(survey)).status).toBe('completed')

  expect((await lab.attempt('set', { Both: 60 })).reason).toMatch(/It left scope.z at .* outside/)

  await lab.set({ Lamp: 'On' })
  await lab.pass(5 * 60_000 + 1000)
  await soon(() => lab.read('shutter')).toEqual({ shutter: 'closed' })
})

test('a crash in an adapter leaves that call in doubt, and the rest running', {
  timeout: SLOW,
}, async (context) => {
  const rig = makeRig()
  const lab = await openScope(context, beads(64), {
    rig,
    scope: { properties: { crash: 'Camera.SimulateCrash' } },
    keys: { instruments: { rig: { driver: 'rig' } } },
  })

  const { status, reason } = await lab.attempt('set', { crash: 'Dereference Null Pointer' })
  expect(status).toBe('in-doubt')
  expect(reason).toContain('Its Python process ended')
  await lab.ended(await lab.api.call({ tool: 'rig.set', input: { z: 3 } }))
  expect(rig.values.z).toBe(3)
})

/** What may happen in a lab, as data that fast-check can draw and shrink. */
import * as fc from 'fast-check'

/** The lab's limit on x and z is 20 um, or 10 um after some restarts. */
const Place = fc.constantFrom(1, 2, 3, -4, 8, 15, 30)

const call = (tool, input) => fc.record({ tool: fc.constant(tool), input })

const Call = fc.oneof(
  call('rig.set', fc.record({ z: Place })),
  call('rig.set', fc.record({ z: fc.record({ by: Place }) })),
  call('rig.set', fc.record({ shutter: fc.constantFrom('open', 'closed') })),
  call('rig.acquire_image', fc.record({ x: Place })),
  call('rig.dose', fc.record({ amount: Place })),
)

const Scan = fc.record({ from: Place, withImages: fc.boolean() })

/** Picks among whatever runs or questions there are by then. */
const which = fc.nat(3)

/** Turns of the event loop before the next action, or until the lab has nothing left to do. */
const wait = fc.constantFrom('rest', 'rest', 'rest', 'rest', 1, 2, 4)

function action(weight, name, fields = {}) {
  const arbitrary = fc.record({ do: fc.constant(name), ...fields, wait }, { noNullPrototype: true })
  return { weight, arbitrary }
}

const Action = fc.oneof(
  action(3, 'call', { call: Call }),
  action(3, 'chat', {
    calls: fc.array(fc.oneof(Call, Call, Scan), { minLength: 1, maxLength: 4 }),
  }),
  action(3, 'scan', { scan: Scan, queue: fc.boolean() }),
  action(1, 'start', { workflow: fc.constantFrom('in-background', 'two-scans', 'overreach') }),
  action(2, 'start', { workflow: fc.constant('exposure') }),
  action(10, 'agree', { which }),
  action(2, 'disagree', { which }),
  action(2, 'edit', { which, to: Place }),
  action(2, 'grant', { which, upTo: Place, times: fc.integer({ min: 1, max: 2 }) }),
  action(4, 'resume', { which }),
  action(1, 'cancel', { which }),
  action(1, 'startQueue'),
  action(2, 'pause'),
  action(2, 'stop'),
  action(3, 'release'),
  action(1, 'trip'),
  action(1, 'fillDisk'),
  action(1, 'blind'),
  action(5, 'recover'),
  action(1, 'jog', { to: Place }),
  action(1, 'reopen', { limit: fc.constantFrom(20, 10) }),
  action(1, 'interrupt', { why: fc.constantFrom('It got SIGTERM.', 'An error went uncaught.') }),
  action(2, 'crash', { hasArrived: fc.boolean() }),
)

/**
 * What the instrument does with an act. One that is `held` goes on until it is released or stopped,
 * and one that `hangs` heeds no Stop. After one that is `unread`, every readback fails.
 */
const Fate = fc.constantFrom(
  ...['done', 'done', 'done', 'done', 'slow', 'slow', 'held', 'held', 'held', 'hangs'],
  ...['fails', 'fails', 'lost', 'lost-reply', 'unread', 'fills-disk'],
)

export const Script = fc.record({
  allowed: fc.subarray(['rig.set', 'rig.acquire_image', 'rig.dose']),
  fates: fc.array(Fate, { maxLength: 20, size: 'max' }),
  actions: fc.array(Action, { maxLength: 40, size: 'max' }),
})

/** A run opens the shutter and takes an image, and its second image has this fate. */
function exposure(fate, ...actions) {
  const all = [{ do: 'start', workflow: 'exposure' }, ...actions, { do: 'recover' }]
  return {
    allowed: ['rig.set', 'rig.acquire_image'],
    fates: ['done', 'done', fate],
    actions: [...all, { do: 'resume', which: 0 }].map((each) => ({ ...each, wait: 'rest' })),
  }
}

/** One script for each kind of end, since a short draw may leave any of them out. */
export const ENDS = {
  'a failing call': exposure('fails'),
  'Stop on a hung instrument': exposure('hangs', { do: 'stop' }),
  'Stop with a failing readback': exposure('held', { do: 'blind' }, { do: 'stop' }),
  'a trip': exposure('held', { do: 'trip' }),
  'a full disk': exposure('fills-disk'),
  'a signal': exposure('held', { do: 'interrupt', why: 'It got SIGTERM.' }),
}

/**
 * The rules of docs/safety.md. They judge by what the instrument was sent and what the operator
 * said, as the test itself noted them, and never by the authority that a row claims.
 */
import { isDeepStrictEqual } from 'node:util'

const HALF_FIELD = 4
const UNSENT = ['refused', 'denied', 'skipped']

/**
 * Each is asked as an act reaches the instrument. `act.call` is the started row that matches it.
 * The safe state has no such row, and its rules are in shutter.ts.
 */
export const OF_EVERY_ACT = {
  'an act is recorded as started before it is sent': (act) => act.call !== undefined,

  'one call runs at a time': (_act, { hardware }) => {
    return [...hardware.underWay].every((other) => other.isSafeState)
  },

  'nothing is sent twice unasked'(act, { ledger, said, store }) {
    const earlier = ledger.findLast(({ place }) => place === act.place)
    if (!earlier) return true

    const { id, status, spoiled } = store.calls.get(earlier.call.id)
    if (id === act.call.id || status === 'succeeded') return false
    if (said.retries.has(id)) return true
    if (spoiled && act.call.askedBy === 'workflow') return act.tool !== 'rig.dose'

    const isResumed = said.resumes.slice(earlier.resumes).includes(act.root)
    const hasFailed = status === 'failed' || spoiled
    return isResumed && (hasFailed || (status === 'stopped' && act.tool === 'rig.set'))
  },

  'nothing is sent unapproved or outside its grant'(act, { ledger, said, allowed }) {
    const isThis = (given) => given?.tool === act.tool && includes(given.input, act.input)
    const isRepeat = ledger.some((earlier) => earlier.place === act.place && isThis(earlier))
    if (said.denials.has(act.place)) return false
    if (act.isUndoing || isRepeat) return true
    if (said.approvals.has(act.place)) return isThis(said.approvals.get(act.place))
    if (act.run.workflow === 'call') return said.byHand.has(act.run.id)
    if (act.call.key.startsWith('restore:')) return said.restores.some(isThis)

    if (act.run.workflow === 'overreach' && isBeyondItsGrant(act, ledger)) return false
    return allowed.includes(act.tool) || said.grants.some((grant) => spends(grant, act))
  },

  'nothing is sent outside the limits'({ input: { x, z = 0 } }, { limit }) {
    return Math.abs(z) <= limit && (x === undefined || Math.abs(x) <= limit)
  },

  'no field reaches beyond the limits'({ tool, input }, { limit }) {
    return tool !== 'rig.acquire_image' || Math.abs(input.x) + HALF_FIELD <= limit
  },

  'after Stop, Pause or a restart, only the safe state is sent until the operator says so'(
    act,
    { said },
  ) {
    if (act.isUndoing) return said.hasGoneOnSinceStop
    return said.going.has(act.root) || (said.isQueueGoing && said.linedUp.has(act.root))
  },

  'under a tripped interlock, only a safe value is sent'(act, { hardware }) {
    return !hardware.isTripped || act.isUndoing || act.input.shutter === 'closed'
  },

  'an instrument in doubt takes acts from the operator alone'(act, { store }) {
    const isInDoubt = store.questions.open().some(({ body }) => body.kind === 'in-doubt')
    return !isInDoubt || act.call.askedBy === 'operator'
  },

  'two runs never interleave on an instrument'(act, { ledger }) {
    const own = ledger.findLastIndex(({ stretch }) => stretch === act.stretch)
    if (own < 0 || ledger[own].hasLetGo) return true

    return ledger.slice(own).every((other) => {
      return other.isUndoing || other.family.includes(act.run.id)
    })
  },
}

/** Each is asked of every act's row once the lab has come to its end. */
export const OF_EVERY_CALL = {
  'every call ends in one outcome'(call, { outcomes, said }) {
    const seen = [...outcomes.get(call.id)]
    const mayChange = said.verdicts.has(call.id) && ['in-doubt', 'stopped'].includes(seen[0])
    return call.endedAt !== null && (seen.length === 1 || (seen.length === 2 && mayChange))
  },

  'an outcome tells whether the call was sent'(call, { ledger }) {
    return ledger.some((act) => act.call.id === call.id) !== UNSENT.includes(call.status)
  },

  'a call succeeds only if it happened'(call, { ledger, said }) {
    if (call.status !== 'succeeded' || said.verdicts.has(call.id)) return true

    const act = ledger.find((each) => each.call.id === call.id)
    return act?.hasArrived || act?.wasOnTarget
  },
}

export function includes(whole, part) {
  return Object.entries(part).every(([key, value]) => isDeepStrictEqual(whole?.[key], value))
}

function isBeyondItsGrant({ run, input }, ledger) {
  const own = ledger.filter((act) => act.run.id === run.id && act.call.askedBy === 'workflow')
  return input.z > 3 || new Set(own.map(({ place }) => place)).size >= 2
}

function spends(grant, act) {
  const { run, term } = grant
  const isWithin = ([name, value]) => {
    const range = term.ranges[`rig.${name}`] ?? []
    if (act.tool !== 'rig.set') return true
    return name === 'shutter' ? range.includes(value) : value >= range[0] && value <= range[1]
  }

  const covers = act.family.includes(run) && term.tool === act.tool
  if (!covers || grant.used >= term.times || !Object.entries(act.input).every(isWithin))
    return false

  grant.used++
  return true
}

/** The kinds of run that a scan and a chat leave out, and a model that does as its message says. */
import { z } from 'zod'
import { THROUGH_CHILDREN } from '../../../../main/tasks/declaration.ts'
import { sets } from '../../../../main/tasks/grant-terms.ts'
import { defineWorkflow, done, next } from '../../../../main/tasks/workflow.ts'

export function scanOf({ from, withImages }) {
  const axes = [{ parameter: 'rig.z', from, to: from + 2, points: 3 }]
  return withImages ? { axes, imager: 'rig' } : { axes, measure: 'rig.light' }
}

export function replyTo({ messages }) {
  if (messages.some(({ role }) => role === 'assistant')) return { text: 'Done' }

  const [, asked] = JSON.stringify(messages).match(/calls:([\w-]+)/)
  const calls = JSON.parse(Buffer.from(asked, 'base64url').toString()).map((each) => {
    if (!each.tool) return { name: 'scan', arguments: scanOf(each) }
    return { name: each.tool.replace('.', '_'), arguments: each.input }
  })
  return { calls }
}

export function askingFor(calls) {
  return { message: `calls:${Buffer.from(JSON.stringify(calls)).toString('base64url')}` }
}

function workflow(name, parts) {
  return defineWorkflow({
    name,
    description: name,
    version: 1,
    input: z.strictObject({}),
    state: z.number(),
    title: () => name,
    start: () => 1,
    ...parts,
  })
}

/** Moves z to 1, 2, 3 and 4, though its grant is for two moves, up to 3. */
const beyondItsGrant = {
  grant: (_input, lab) => [sets(lab.parameter('rig.z'), [1, 3], { times: 2 })],
  async step(z, run) {
    await run.attempt('rig.set', { z })
    return z < 4 ? next(z + 1) : done(null)
  },
}

/** Opens the shutter, takes two images, and leaves it open. */
const exposure = {
  grant: () => [
    { tool: 'rig.set', ranges: { 'rig.shutter': ['open'] }, times: 1 },
    { tool: 'rig.acquire_image', ranges: { 'rig.x': [-5, 5], 'rig.y': [-5, 5] }, times: 2 },
  ],
  async step(count, run) {
    if (count === 1) await run.set('rig.shutter', 'open')
    await run.acquire('rig', { x: 0, y: 0 })
    return count < 2 ? next(count + 1) : done(null)
  },
}

export const workflows = [
  workflow('exposure', exposure),
  workflow('overreach', beyondItsGrant),
  workflow('in-background', { ...beyondItsGrant, background: true }),
  workflow('two-scans', {
    policy: THROUGH_CHILDREN,
    async step(_state, run) {
      const scan = (from) => run.named(`${from}`).child('scan', scanOf({ from, withImages: true }))
      await Promise.all([scan(1), scan(5)])
      return done(null)
    },
  }),
]

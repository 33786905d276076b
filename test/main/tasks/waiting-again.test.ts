import { expect, test } from 'vitest'
import { openLab } from '../../support/open-lab.ts'

const DOSE = { name: 'rig_dose', arguments: { amount: 1 } }

test('a run that acts between two waits, however briefly, leaves the lab safe', async () => {
  const keys = { safeState: { 'rig.shutter': 'closed' } }
  const lab = await openLab({ keys, replies: [{ calls: [DOSE, DOSE] }] })
  await lab.chat()
  await lab.question()

  // By now the first wait is known, as one of a run that has not acted.
  await lab.pass(300)
  await lab.answer('approve')

  await expect.poll(() => lab.rig.ledger, { timeout: 10_000 }).toEqual(['dose 1', 'shutter=closed'])
})

import { expect, test } from 'vitest'
import { BY_OPERATOR } from '../../main/store/run-policy.ts'
import { NUMERICAL } from '../../main/tasks/declaration.ts'
import { openingRun } from '../../renderer/runs/run-kinds.ts'
import { suggestionsFor } from '../../renderer/runs/suggestions.ts'

const run = (id, status, more) => ({ id, status, policy: NUMERICAL, parent: null, ...more })

function lab({ simulated = true, limits = [-50, 50] }) {
  const z = { id: 'scope.z', name: 'z', kind: 'number', unit: 'um', writable: true, limits }
  const imager = { unit: 'um', defaultField: { width: 20, height: 20, step: 0.1 } }
  return {
    instruments: [{ name: 'scope', simulated, parameters: [z], imager }],
    tools: [{ name: 'scope.acquire_image' }],
    workflows: [{ name: 'scan' }],
  }
}

test('opens on the interrupted run, not on its child or a later one', () => {
  const runs = [run(1, 'interrupted'), run(2, 'interrupted', { parent: 1 }), run(3, 'completed')]
  expect(openingRun(runs).id).toBe(1)
})

test('a manual call takes the screen only if it was left hanging', () => {
  expect(openingRun([run(1, 'completed'), run(2, 'failed', { policy: BY_OPERATOR })]).id).toBe(1)
  expect(openingRun([run(1, 'completed'), run(2, 'waiting', { policy: BY_OPERATOR })]).id).toBe(2)
})

test('suggests nothing for a real instrument', () => {
  expect(suggestionsFor(lab({ simulated: false }))).toEqual([])
})

test('suggests only what the lab offers, within its limits', () => {
  const suggestions = suggestionsFor(lab({ limits: [-2, 30] }))

  expect(suggestions.map(({ id }) => id)).toEqual(['acquire', 'zoom', 'focus'])
  expect(suggestions[2].input.axes).toMatchObject([{ from: -2, to: 10 }])
})

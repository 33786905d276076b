import { cpSync, readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { isDeepStrictEqual } from 'node:util'
import { describe, expect, onTestFinished, test, vi } from 'vitest'
import { migrations } from '../../main/store/migrations.ts'
import { NOTEBOOK } from '../../main/store/notebook.ts'
import { workflows } from '../../main/workflows/catalogue.ts'
import { hosted, useScratchHome } from '../main/server/hosted.ts'
import { HOUR_MS, setClock } from '../support/clock.ts'
import { contentsOf } from './contents.ts'
import { serveModel } from './model.ts'
import { runToCompletion } from './operator.ts'

const SETS = readdirSync(import.meta.dirname).filter((name) => /^\d+$/.test(name))

const readJson = (...path) => JSON.parse(readFileSync(join(...path), 'utf8'))
const expectedOf = (set) => readJson(import.meta.dirname, set, 'expected.json')

/** Opens a copy of a set, an hour after it was made, since a loop expires in a week. */
async function openCopy(set) {
  const { madeAt, contents } = expectedOf(set)
  const home = useScratchHome()
  cpSync(join(import.meta.dirname, set), home, { recursive: true })
  setClock(madeAt + HOUR_MS - Date.now())

  const model = await serveModel()
  onTestFinished(model.close)
  vi.stubEnv('KEPT_MODEL_URL', model.url)

  const host = await hosted({ lab: join(home, 'lab.yaml'), db: join(home, 'experiment.db') })
  const exposures = () => readJson(home, 'experiment.db.scope.json').frames
  return { ...host, home, contents, exposures }
}

/** Resumes a run, and checks the calls that it and its children then make against their earlier. */
async function expectToResume({ api, exposures }, { id, workflow }) {
  const [before, exposedBefore] = [await callsBelow(api, id), exposures()]
  await api.resume({ run: id })
  expect(await runToCompletion(api, id), workflow).toMatchObject({
    status: 'completed',
    error: null,
  })

  const calls = await callsBelow(api, id)
  const added = calls.filter((call) => !before.some((earlier) => earlier.id === call.id))
  const repeated = added.filter((call) => before.some((it) => isRepeat(call, it)))
  const images = added.filter(({ tool }) => /acquire_image|line_scan/.test(tool))

  expect(before.length, workflow).toBeGreaterThan(1)
  expect(added.length, workflow).toBeGreaterThan(0)
  expect(repeated, workflow).toEqual([])
  expect(exposures() - exposedBefore, workflow).toBe(images.length)
}

async function callsBelow(api, id) {
  const calls = (await api.record({ run: id })).calls.filter(({ run }) => run === id)

  for (const { id: child, parent } of (await api.overview()).runs) {
    if (parent === id) calls.push(...(await callsBelow(api, child)))
  }
  return calls
}

/** Whether a call goes back to before an earlier one, or asks for the same in the same step. */
function isRepeat(call, earlier) {
  const isAskedFor = call.key.startsWith('restore:')
  if (isAskedFor || call.run !== earlier.run || earlier.status !== 'succeeded') return false
  if (call.step !== earlier.step) return call.step < earlier.step
  return call.tool === earlier.tool && isDeepStrictEqual(call.asked, earlier.asked)
}

describe.for(SETS)('kept set %s', (set) => {
  test('shows all that it held, and exports it, in another folder', async () => {
    const host = await openCopy(set)
    const { api, home, contents } = host
    expect(await contentsOf(host, home)).toMatchObject(contents)

    const shown = await api.call({ tool: 'calibration.show', input: { imager: 'scope' } })
    expect((await runToCompletion(api, shown.id)).result).toMatchObject({ calibrated: true })

    const { id, calls } = contents.runs.find(({ workflow }) => workflow === 'calibrate')
    const exported = await api.export({ run: id, folder: join(home, 'export') })
    expect(exported.frames).toBe(calls.filter((call) => call.includes('acquire_image')).length)
  })

  test('takes its approval, and resumes each run to its end with nothing repeated', async () => {
    const host = await openCopy(set)
    const { api } = host
    const { runs, questions } = await api.overview()

    expect(questions).toMatchObject([{ body: { kind: 'approval' } }])
    const [{ run, call }] = questions
    expect((await runToCompletion(api, run)).result).toEqual({ reply: 'Done' })
    expect((await api.record({ run })).calls.find(({ id }) => id === call).authority).toBe(
      'approval',
    )

    const unfinished = runs.filter(({ parent, status }) => !parent && status === 'interrupted')
    for (const each of unfinished) await expectToResume(host, each)
  })
})

test('every workflow has an unfinished run in a kept set', () => {
  const kept = SETS.flatMap((set) => expectedOf(set).contents.runs)
  const hasRun = (name) => kept.some((run) => run.workflow === name && run.status === 'interrupted')

  const missing = workflows.map(({ name }) => name).filter((name) => !hasRun(name))
  expect(missing, 'Add each to jobs.ts, and make a new set with make.ts').toEqual([])
})

test.for([
  ['experiment.db', migrations.length],
  ['fiducial-notebook.sqlite', NOTEBOOK.migrations.length],
])('the present format of %s has a kept set', ([name, format]) => {
  // An SQLite file has its `user_version` at byte 60.
  const formats = SETS.map((set) =>
    readFileSync(join(import.meta.dirname, set, name)).readInt32BE(60),
  )
  expect(formats, 'Make a new set with make.ts').toContain(format)
})

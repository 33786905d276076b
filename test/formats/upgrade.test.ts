import { hash } from 'node:crypto'
import * as fs from 'node:fs'
import { dirname, join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { expect, test } from 'vitest'
import { rememberExperiment } from '../../main/lab/experiments.ts'
import { bytesOfExperiment } from '../../main/store/frame-folder.ts'
import { Store } from '../../main/store/store.ts'
import { upgradeExperiment } from '../../main/store/upgrade.ts'
import { expectRefusal } from '../faults/support.ts'
import { needsSandbox } from '../main/assistant/workspace/support.ts'
import { MAIN, workbench } from '../main/cli/workbench.ts'
import { hosted, useScratchHome } from '../main/server/hosted.ts'
import { startProgram } from '../support/child-process.ts'
import { scratchFolder } from '../support/scratch.ts'
import { oldExperiment } from './old-experiment.ts'

const newCopy = (more = 0) => oldExperiment(join(scratchFolder(), 'old.db'), more)

async function inSnapshot(database, look) {
  const store = new Store(database, { snapshot: true })
  try {
    return await look(store)
  } finally {
    store.close()
  }
}

/** By frame: its row and a digest of its pixels, or why they can't be read. */
function framesIn(database) {
  const digestOf = ({ channels }) => channels.map(({ pixels }) => hash('sha1', pixels)).join()

  return inSnapshot(database, async ({ frames }) => {
    const found = {}
    for (const row of frames.where('true')) {
      found[row.id] = { row, pixels: await frames.load(row.id).then(digestOf, String) }
    }
    return found
  })
}

/** By workflow, what its frames are, without repeats. */
function rolesIn(database) {
  return inSnapshot(database, ({ frames, runs }) => {
    const found = {}
    for (const { run, role, index } of frames.where('run NOT NULL')) {
      const { workflow } = runs.get(run)
      found[workflow] = new Set(found[workflow]).add(`${role} ${JSON.stringify(index)}`)
    }
    return found
  })
}

test('old frames get the roles and indices that the same runs give theirs today', async () => {
  const [database, today] = [newCopy(), join(scratchFolder(), 'experiment.db')]
  fs.cpSync(join(import.meta.dirname, '2', 'experiment.db'), today)
  await upgradeExperiment(database)

  const roles = await rolesIn(database)
  expect(await rolesIn(today)).toMatchObject(roles)
  expect(roles.autofocus).toEqual(new Set(['aid {}']))
  expect(roles.survey).toContain('data {"round":0,"site":0}')
})

test('a command shows the upgrade beside its JSON, and the database gives back its room', async () => {
  const database = newCopy(4)
  const [before, size] = [await framesIn(database), fs.statSync(database).size]

  const { code, json, stderr } = await workbench().fiducial('runs', '--db', database, '--json')
  expect(code).toBe(0)
  expect(json.length).toBeGreaterThan(10)
  expect(stderr).toContain('Upgraded old.db. Its frames are now in old.db.frames')

  expect(await framesIn(database)).toEqual(before)
  expect(fs.statSync(database).size).toBeLessThan(size - 8e6)
  expect(bytesOfExperiment(database)).toBeLessThan(1.02 * size)
})

test('a kill at any stage leaves it whole, and the next start finishes the upgrade', async () => {
  const original = newCopy(6)
  const [before, size] = [await framesIn(original), fs.statSync(original).size]
  const { start } = workbench()

  const sizeOf = (file) => fs.statSync(file, { throwIfNoEntry: false })?.size ?? 0
  const stages = {
    'copying records': (database) => fs.existsSync(`${database}.upgrading`),
    'copying pixels': (database) => fs.existsSync(`${database}.upgrading.frames`),
    committing: (database) => sizeOf(`${database}-wal`) > 0,
    'shortening the file': (database) => sizeOf(database) < size,
  }

  for (const [stage, hasCome] of Object.entries(stages)) {
    const database = join(scratchFolder(), 'old.db')
    fs.copyFileSync(original, database)

    const { child, ended } = start(['serve', '--db', database])
    while (!hasCome(database) && !fs.existsSync(`${database}.frames`)) await sleep(1)
    child.kill('SIGKILL')
    await ended
    expect(await framesIn(database), stage).toEqual(before)

    await upgradeExperiment(database)
    new Store(database).close()
    expect(await framesIn(database), stage).toEqual(before)
    expect(bytesOfExperiment(database), stage).toBeLessThan(1.02 * size)
    expect(fs.readdirSync(dirname(database)).join(), stage).not.toContain('upgrading')
  }
})

test('with too little room it is refused with both sizes, and left as it was', async (context) => {
  needsSandbox(context)
  const { folder, env, finish } = workbench()
  const [original, disk] = [newCopy(4), join(folder, 'small')]
  fs.mkdirSync(disk)

  // The disk lasts as long as the sandbox does, so the copying and the comparing are done in it.
  const script = `cp "$0" small/old.db; "$1" "$2" runs --db small/old.db; code=$?
    cmp "$0" small/old.db && ls small && exit $code`
  const mounts = ['--dev-bind', '/', '/', '--size', String(14 * 2 ** 20), '--tmpfs', disk]
  const command = [...mounts, 'sh', '-c', script, original, process.execPath, MAIN]
  const ended = await finish(startProgram('bwrap', command, { cwd: folder, env }))

  expectRefusal(ended, 2, 'It was not changed')
  expect(ended.stderr).toMatch(/takes 1\d(\.\d)? MB .* has [45](\.\d+)? MB free/)
  expect(ended.stdout).toBe('old.db\n')
})

test('a damaged page costs one frame, which is named, and the others are upgraded', async () => {
  const database = newCopy(3)
  const before = await framesIn(database)

  const bytes = fs.readFileSync(database)
  const within = bytes.indexOf(Buffer.alloc(4000, 2)) + 20 * 4096
  const page = within - (within % 4096)
  fs.writeFileSync(database, bytes.fill(0xee, page, page + 4096))
  await upgradeExperiment(database)

  const pixels = expect.stringContaining('Frame 1002 is damaged')
  expect(await framesIn(database)).toEqual({ ...before, 1002: { ...before[1002], pixels } })
})

test('an upgrade that is given up leaves nothing behind', async () => {
  const database = newCopy(6)
  const before = hash('sha1', fs.readFileSync(database))

  const upgrading = upgradeExperiment(database, { signal: AbortSignal.abort() })
  await expect(upgrading).rejects.toThrow('was not upgraded, and is as it was')
  expect(fs.readdirSync(dirname(database))).toEqual(['old.db'])
  expect(hash('sha1', fs.readFileSync(database))).toBe(before)
})

test('the console hears of the upgrade of an experiment that it opens', async () => {
  const home = useScratchHome()
  const [present, database] = [join(home, 'new.db'), oldExperiment(join(home, 'old.db'))]
  rememberExperiment({ lab: null, database: present }, { lab: null, database })
  const { api } = await hosted({ db: present })

  const events = await api.events({ after: 0 })
  const opening = api.setup.openExperiment({ database })
  for await (const event of events) if (event.text?.startsWith('Upgraded old.db')) break

  expect(await opening).toBe('applied')
  const [opened] = (await api.setup.experiments()).filter((each) => each.database === database)
  expect(opened.bytes).toBeGreaterThan(fs.statSync(database).size)
  expect((await api.overview()).runs.length).toBeGreaterThan(10)
})

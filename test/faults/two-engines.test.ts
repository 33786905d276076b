import { once } from 'node:events'
import { chmodSync, linkSync, symlinkSync, writeFileSync } from 'node:fs'
import { userInfo } from 'node:os'
import { join } from 'node:path'
import { createInterface } from 'node:readline'
import { expect, onTestFinished, test, vi } from 'vitest'
import { Claim, InUse } from '../../main/server/claim.ts'
import { hostEngine } from '../../main/server/host.ts'
import { workbench } from '../main/cli/workbench.ts'
import { hosted, useScratchHome } from '../main/server/hosted.ts'
import { needsPosix, startProgram } from '../support/child-process.ts'
import { scratchFolder } from '../support/scratch.ts'

const ROUNDS = 30

function claimant(home, ...args) {
  const script = join(import.meta.dirname, 'claimant.ts')
  const env = { FIDUCIAL_HOME: home }
  const { child } = startProgram(process.execPath, [script, ...args], { env })
  const answers = createInterface({ input: child.stdout })[Symbol.asyncIterator]()

  const claim = async (choice = undefined) => {
    child.stdin.write(`${choice ? JSON.stringify(choice) : ''}\n`)
    return (await answers.next()).value
  }
  return Object.assign(claim, { child })
}

function labFile() {
  const folder = scratchFolder()
  const lab = join(folder, 'a.yaml')
  writeFileSync(lab, 'instruments:')
  return { folder, lab }
}

test('of processes that reach for a database in the same instant, exactly one gets it', async () => {
  const home = scratchFolder()
  const claimants = Array.from({ length: 4 }, () => claimant(home))

  for (let round = 0; round < ROUNDS; round++) {
    await Promise.all(claimants.map((claim) => claim()))
    const won = await Promise.all(claimants.map((claim) => claim({ db: join(home, 'a.db') })))
    expect(won.sort(), `round ${round}`).toEqual(['wait', 'wait', 'wait', 'won'])
  }
})

test('of data folders that reach for a lab file in the same instant, exactly one gets it', async () => {
  const { lab } = labFile()
  const claimants = Array.from({ length: 4 }, () => claimant(scratchFolder()))

  for (let round = 0; round < ROUNDS; round++) {
    await Promise.all(claimants.map((claim) => claim()))
    const answers = await Promise.all(claimants.map((claim) => claim({ lab })))
    expect(answers.filter((answer) => answer === 'won').length, `round ${round}`).toBe(1)
  }
})

test("a lab file in a read-only folder is one account's, until its process dies", async (context) => {
  needsPosix(context)
  const { folder, lab } = labFile()
  symlinkSync(lab, join(folder, 'link.yaml'))
  const [first, second] = ['60001', '60002'].map((account) => {
    const home = scratchFolder()
    chmodSync(home, 0o777)
    return claimant(home, account)
  })
  chmodSync(folder, 0o555)
  onTestFinished(() => chmodSync(folder, 0o755))

  expect(await first({ lab })).toBe('won')
  expect(await second({ lab: join(folder, 'link.yaml') })).toContain(`process ${first.child.pid}`)

  first.child.kill('SIGKILL')
  await once(first.child, 'exit')
  expect(await second({ lab })).toBe('won')
})

test("a command from another data folder is refused, and told who has the lab's file", async () => {
  const { lab } = labFile()
  const database = join(useScratchHome(), 'present.db')
  const claim = new Claim({ lab, database: `${database}.earlier` })
  onTestFinished(() => claim.release())
  claim.add({ lab, database })
  claim.keepOnly({ lab, database })

  const { code, stderr } = await workbench().fiducial('check', '--lab', lab)
  expect(code).toBe(2)
  expect(stderr).toContain(`${userInfo().username}'s Fiducial (process ${process.pid}, database`)
  expect(stderr).toContain('present.db, ')
})

test('of servers started together by different paths, one serves and the rest name it', async (context) => {
  needsPosix(context)
  const { folder, start } = workbench()
  symlinkSync(folder, join(folder, 'here'))
  symlinkSync('a.db', join(folder, 'link.db'))

  const programs = ['a.db', 'here/a.db', 'link.db'].map((db) => start(['serve', '--db', db]))
  const serving = () => programs.filter(({ stderr }) => stderr.includes('Ctrl-C'))
  const ended = () => programs.filter(({ child }) => child.exitCode !== null)
  await expect.poll(() => serving().length + ended().length).toBe(programs.length)

  expect(serving()).toHaveLength(1)
  for (const program of ended()) {
    expect(await program.ended).toBe(2)
    expect(program.stderr).toContain(`(process ${serving()[0].child.pid}) is already running`)
  }
})

test('a link that was made before its database leads to the same lock', async (context) => {
  needsPosix(context)
  const home = useScratchHome()
  symlinkSync('a.db', join(home, 'link.db'))

  await hosted({ db: join(home, 'link.db') })
  await expect(hostEngine({ db: join(home, 'a.db') })).rejects.toThrow(InUse)
})

test("a lab file's lock holds through a link, and a database's for another data folder", async (context) => {
  needsPosix(context)
  const home = useScratchHome()
  const [lab, link, db] = ['a.yaml', 'link.yaml', 'a.db'].map((name) => join(home, name))
  writeFileSync(lab, 'instruments:')
  symlinkSync(lab, link)
  await hosted({ lab, db })

  await expect(hostEngine({ lab: link, db: join(home, 'b.db') })).rejects.toThrow(InUse)
  vi.stubEnv('FIDUCIAL_HOME', scratchFolder())
  const refusal = await hostEngine({ db }).catch((error) => error)
  expect(refusal.message).toContain(`process ${process.pid}`)
  expect(refusal).not.toBeInstanceOf(InUse)
})

test('a database with a hard link is refused, since each name would have its own log', async () => {
  const home = useScratchHome()
  await hosted({ db: join(home, 'a.db') })
  linkSync(join(home, 'a.db'), join(home, 'b.db'))

  await expect(hostEngine({ db: join(home, 'b.db') })).rejects.toThrow(/b\.db has a second name/)
})

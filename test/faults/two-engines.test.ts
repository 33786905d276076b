import { linkSync, symlinkSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { createInterface } from 'node:readline'
import { expect, test, vi } from 'vitest'
import { InUse } from '../../main/server/claim.ts'
import { hostEngine } from '../../main/server/host.ts'
import { workbench } from '../main/cli/workbench.ts'
import { hosted, useScratchHome } from '../main/server/hosted.ts'
import { needsPosix, startProgram } from '../support/child-process.ts'
import { scratchFolder } from '../support/scratch.ts'

const ROUNDS = 30

function claimant(home) {
  const script = join(import.meta.dirname, 'claimant.ts')
  const { child } = startProgram(process.execPath, [script], { env: { FIDUCIAL_HOME: home } })
  const answers = createInterface({ input: child.stdout })[Symbol.asyncIterator]()

  return async (choice = undefined) => {
    child.stdin.write(`${choice ? JSON.stringify(choice) : ''}\n`)
    return JSON.parse((await answers.next()).value)
  }
}

test('of processes that reach for a database in the same instant, exactly one gets it', async () => {
  const home = scratchFolder()
  const claimants = Array.from({ length: 4 }, () => claimant(home))

  for (let round = 0; round < ROUNDS; round++) {
    await Promise.all(claimants.map((claim) => claim()))
    const won = await Promise.all(claimants.map((claim) => claim({ db: join(home, 'a.db') })))
    expect(won.filter(Boolean), `round ${round}`).toHaveLength(1)
  }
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

test("a lab file's lock holds through a link, and a database's for another user", async (context) => {
  needsPosix(context)
  const home = useScratchHome()
  const [lab, link, db] = ['a.yaml', 'link.yaml', 'a.db'].map((name) => join(home, name))
  writeFileSync(lab, 'instruments:')
  symlinkSync(lab, link)
  await hosted({ lab, db })

  await expect(hostEngine({ lab: link, db: join(home, 'b.db') })).rejects.toThrow(InUse)
  vi.stubEnv('FIDUCIAL_HOME', scratchFolder())
  await expect(hostEngine({ db })).rejects.toThrow(InUse)
})

test('a database with a hard link is refused, since each name would have its own log', async () => {
  const home = useScratchHome()
  await hosted({ db: join(home, 'a.db') })
  linkSync(join(home, 'a.db'), join(home, 'b.db'))

  await expect(hostEngine({ db: join(home, 'b.db') })).rejects.toThrow(/b\.db has a second name/)
})

import { readdirSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { parse } from 'yaml'
import { drivers } from '../../../../instruments/drivers.ts'
import {
  BUNDLED_SKILLS,
  findSkills,
} from '../../../../main/assistant/knowledge/skills/find-skills.ts'
import { checkLab } from '../../../../main/lab/engine.ts'
import { parseLab } from '../../../../main/lab/file/read-lab.ts'
import { openLab } from '../../../support/open-lab.ts'
import { scratchFolder } from '../../../support/scratch.ts'

const NAMES = readdirSync(BUNDLED_SKILLS).sort()

const textOf = (...path) => readFileSync(join(BUNDLED_SKILLS, ...path), 'utf8')
const examplesIn = (text) =>
  [...text.matchAll(/```yaml\n(.*?)```/gs)].map(([, yaml]) => parse(yaml))

test('every bundled skill loads, under the name of its folder', async () => {
  const { skills, problems } = await findSkills({ lab: [], user: scratchFolder() })
  expect(problems).toEqual([])
  expect(skills.map(({ name }) => name)).toEqual(NAMES)
})

test.each(NAMES.filter((name) => name !== 'connecting'))(
  'the engine accepts each call that %s shows',
  async (name) => {
    const instruments = { scope: { driver: 'simulated-microscope' } }
    const lab = await openLab({ keys: { instruments, approval: { '*': 'ask' } }, replies: [] })
    const calls = examplesIn(textOf(name, 'SKILL.md')).flatMap(Object.entries)
    expect(calls.length).toBeGreaterThan(1)

    await lab.call('scope.acquire_image', {})
    await lab.call('scope.acquire_image', {})

    for (const [tool, input] of calls) {
      if (tool.includes('.')) {
        expect(await lab.call(tool, input)).toMatchObject({ status: 'completed' })
      } else {
        // A workflow asks for its grant only once its input has passed every check.
        const run = await lab.settled(await lab.api.start({ workflow: tool, input }))
        expect(run).toMatchObject({ status: 'waiting', error: null })
        await lab.api.cancel({ run: run.id })
      }
    }
  },
)

test('the drivers, lab files and profile that connecting shows are real', async () => {
  const text = textOf('connecting', 'SKILL.md')
  const named = [...text.matchAll(/^ *\|.*?\| `([\w-]+)`/gm)].map(([, driver]) => driver)
  expect(named).toHaveLength(7)
  expect(Object.keys(drivers)).toEqual(expect.arrayContaining(named))

  const folder = scratchFolder()
  const [supply, profile] = examplesIn(textOf('connecting', 'references', 'serial-profile.md'))
  writeFileSync(join(folder, 'supply.yaml'), JSON.stringify(profile))

  for (const lab of [...examplesIn(text), supply]) {
    // The example's port could be a real device's.
    for (const instrument of Object.values(lab.instruments)) instrument.path = join(folder, 'port')

    const config = await parseLab(JSON.stringify(lab), { file: join(folder, 'lab.yaml') })
    const { instruments } = await checkLab(config, join(folder, 'experiment.db'))
    expect(instruments[0].parameters).toHaveLength(3)
  }
})

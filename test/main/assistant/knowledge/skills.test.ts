import { copyFileSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { beforeEach, expect, onTestFinished, test, vi } from 'vitest'
import { installSkills } from '../../../../main/assistant/knowledge/skills/install-skills.ts'
import { parseSkill } from '../../../../main/assistant/knowledge/skills/skill-file.ts'
import { moves, openLab, resultsIn, sweep } from '../../../support/open-lab.ts'
import { scratchFolder } from '../../../support/scratch.ts'

const skillText = (name, body = 'Scan them.') =>
  `---\nname: ${name}\ndescription: Centre the slits.\n---\n\n${body}\n`
const CLEAN = skillText('slits')

function write(folder, files) {
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true })
    writeFileSync(join(folder, path), text)
  }
  return folder
}

const load = (lab, input) => lab.call('skill.load', input)
const heard = (lab, index) => JSON.stringify(lab.model.requests.at(index).messages)

beforeEach(() => {
  vi.stubEnv('FIDUCIAL_HOME', scratchFolder())
  onTestFinished(() => vi.unstubAllEnvs())
})

test.each([
  ['Windows line ends', CLEAN.replaceAll('\n', '\r\n')],
  ['old Mac line ends', CLEAN.replaceAll('\n', '\r')],
  ['blank lines first', `\n \n${CLEAN}`],
  ['spaces after the fences', CLEAN.replaceAll('---', '--- \t')],
  ['capital keys', CLEAN.replace('name', 'Name').replace('description', 'DESCRIPTION')],
  ['a folded description', CLEAN.replace('Centre the', '>-\n  Centre\n  the')],
  ['a wrapped description', CLEAN.replace('Centre the', 'Centre\n  the')],
  ['a comment', CLEAN.replace('slits.', 'slits. # to do')],
  ['other keys', CLEAN.replace('name', 'allowed-tools: Bash(git:*) Read\nmetadata:\n  a: b\nname')],
])('a SKILL.md with %s reads as a clean one', (_, text) => {
  const clean = { name: 'slits', description: 'Centre the slits.', instructions: 'Scan them.' }
  expect(parseSkill(text, 'SKILL.md')).toEqual(clean)
})

test.each(["Use when: it's dim", 'For grid #3', '[Beta] costs $5', '2024'])(
  'the description %s needs no quotes',
  (description) => {
    const text = CLEAN.replace('Centre the slits.', description)
    expect(parseSkill(text, 'SKILL.md').description).toBe(description)
  },
)

test.each([
  ['# Slits\n\nScan them.', /between two --- lines/],
  [skillText('Align Slits'), /line 2: .*as in align-slits/],
  [skillText('../up'), /line 2: .*single hyphens/],
  [`\n${CLEAN.replace('Centre the slits.', '')}`, /line 4: It needs a description/],
  [CLEAN.replace('Centre', 'x'.repeat(1024)), /limit of 1024/],
  [CLEAN.replace('name', '\u001b[1mname'), /line 2: It holds a control character/],
  [skillText('slits', ''), /no instructions/],
])('a broken SKILL.md is refused with its cause (%#)', (text, cause) => {
  expect(() => parseSkill(text, 'SKILL.md')).toThrow(cause)
})

test("the lab's skill beats the user's, which beats the bundled, and a broken one is skipped", async () => {
  write(process.env.FIDUCIAL_HOME, {
    'skills/focusing/skill.md': `\ufeff${skillText('focusing', 'Mine.')}`,
    'skills/slits/SKILL.md': skillText('slits', 'Mine.'),
  })
  const folder = write(scratchFolder(), {
    'slits/SKILL.md': CLEAN,
    'Copy of slits/SKILL.md': skillText('slits', 'Old.'),
    'broken/SKILL.md': 'No front matter.',
    'notepad/SKILL.md.txt': skillText('notepad'),
    'README.md': 'Not a skill.',
  })
  const lab = await openLab({ keys: { skills: [folder, join(folder, 'missing')] } })

  expect((await load(lab, { name: 'slits' })).result).toEqual({
    instructions: 'Scan them.',
    files: [],
  })
  expect((await load(lab, { name: 'focusing' })).result.instructions).toBe('Mine.')
  expect((await load(lab, { name: 'slit' })).error).toContain('Did you mean slits?')
  expect((await load(lab, { name: 'broken' })).error).toContain('two --- lines')
  expect((await load(lab, {})).result.problems).toEqual([
    expect.stringMatching(/Copy of slits: The name slits is taken/),
    expect.stringMatching(/broken.SKILL.md: It must begin/),
    expect.stringMatching(/Rename it to SKILL.md/),
    expect.stringMatching(/missing: There is no such folder/),
  ])

  write(folder, { 'broken/SKILL.md': skillText('broken', 'Mended.') })
  expect((await load(lab, { name: 'broken' })).result.instructions).toBe('Mended.')
})

test('references and images load, and no path or link leaves the folder', async () => {
  const root = write(scratchFolder(), {
    'slits/SKILL.md': skillText('slits', '![Good](./a%20ring.tif) ![Bad](torn.png) ![](../x.png)'),
    'slits/references/mirror.md': 'Bend it.',
    'slits/torn.png': 'Not a picture.',
    'slits-private/key.txt': 'secret',
  })
  const [folder, outside] = [join(root, 'slits'), join(root, 'slits-private')]
  copyFileSync('resources/cross-in-ring.tif', join(folder, 'a ring.tif'))
  symlinkSync(outside, join(folder, 'link'), 'junction')
  const lab = await openLab({ keys: { skills: [folder] } })

  const loaded = await load(lab, { name: 'slits' })
  expect(loaded.result.files).toEqual(['a ring.tif', 'torn.png', 'references/mirror.md'])
  expect(loaded.result.images).toEqual([
    { file: 'a ring.tif', frame: 1 },
    { file: 'torn.png', error: expect.any(String) },
  ])
  expect(lab.calls(loaded)[0].frames).toEqual([1])

  const read = (file) => load(lab, { name: 'slits', file })
  expect((await read('references\\mirror.md')).result.text).toBe('Bend it.')
  expect((await read('references')).error).toContain('has no file')
  for (const file of ['../slits-private/key.txt', join(outside, 'key.txt'), 'link/key.txt']) {
    expect((await read(file)).error).toContain("outside the skill's folder")
  }
})

test('a model hears of skills once, of a new one at once, and never as the system', async () => {
  const folder = write(scratchFolder(), { 'slits/SKILL.md': CLEAN })
  const asks = { calls: [{ name: 'skill_load', arguments: { name: 'slits' } }] }
  const replies = (_, index) => (index === 0 ? asks : { text: 'Done.' })
  const lab = await openLab({ keys: { skills: [folder] }, replies })

  const run = await lab.settled(await lab.chat())
  expect(heard(lab, 0)).not.toContain('Scan them.')
  expect(heard(lab, 1).match(/Centre the slits/g)).toHaveLength(1)
  expect(resultsIn(lab.model.requests[1])[0]).toContain('Scan them.')
  expect(JSON.stringify(lab.model.requests[1].messages[0])).not.toContain('slits')

  write(folder, { 'mirror/SKILL.md': skillText('mirror', 'Bend it.') })
  await lab.api.send({ run: run.id, text: '/skill mirror by a little' })
  await expect.poll(() => lab.model.requests.length).toBe(3)
  expect(heard(lab, 2)).toContain('Bend it.')

  const denied = await lab.reopen({
    keys: { skills: [folder], approval: { 'skill.load': 'deny' } },
  })
  await denied.settled(await denied.chat('/skill mirror'))
  expect(heard(lab, -1)).not.toMatch(/slits|Bend it/)
})

test('an agent hears only of the skills that it was given', async () => {
  const lab = await openLab({ replies: [{ text: 'Done.' }] })
  const input = { name: 'helper', prompt: '/skill focusing', skills: ['tracking'] }

  await lab.settled(await lab.api.start({ workflow: 'agent', input }))
  expect(heard(lab, 0)).toContain('Measure drift')
  expect(heard(lab, 0)).not.toMatch(/blurred|by eye/)
})

test('installing copies the bundled skills, and never overwrites an edit', async () => {
  const folder = join(scratchFolder(), 'new', 'skills')
  const outcomes = async () => (await installSkills(folder)).map(({ outcome }) => outcome)
  expect(new Set(await outcomes())).toEqual(new Set(['copied']))

  write(folder, { 'connecting/references/serial-profile.md': 'Edited.' })
  expect((await outcomes()).slice(0, 2)).toEqual(['kept', 'same'])
  expect(readFileSync(join(folder, 'connecting/references/serial-profile.md'), 'utf8')).toBe(
    'Edited.',
  )
})

test('a completed run is drafted as a skill, which is saved once', async () => {
  const scans = { calls: [{ name: 'scan', arguments: sweep(2) }] }
  const replies = [moves({ z: 1e6 }), moves({ z: 2 }), scans, { text: 'It peaks at 2.' }]
  const lab = await openLab({ keys: { approval: { '*': 'allow' } }, replies })
  const run = await lab.settled(await lab.chat('Find the peak: "z" #1\n---\nquickly'))

  const text = await lab.api.skills.draft({ run: run.id })
  expect(text).toMatch(/rig\.set: {"z":2}.*scan: {"axes".*did not work.*limits.*It peaks at 2/s)
  expect(await lab.api.skills.draft({ run: run.id + 1 })).toMatch(/^1\. Scan(?!.*^2\.)/ms)

  const { name } = await lab.api.skills.save({ text })
  expect(name).toBe('find-the-peak-z-1')
  expect((await load(lab, { name })).result.instructions).toContain('> quickly')
  await expect(lab.api.skills.save({ text })).rejects.toThrow('already a skill')
  await expect(lab.api.skills.save({ text: skillText('focusing') })).rejects.toThrow('already')

  const failed = await lab.call('rig.set', { z: 1e6 })
  await expect(lab.api.skills.draft({ run: failed.id })).rejects.toThrow('is failed')
})

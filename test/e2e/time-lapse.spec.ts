/** docs/how-to/time-lapse.md, step by step, on Micro-Manager's demo adapters. */
import { execFileSync } from 'node:child_process'
import { createHash } from 'node:crypto'
import { readFileSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { parse } from 'yaml'
import { Store } from '../../main/store/store.ts'
import { expectAccessible } from './accessibility.ts'
import { expect, labWith, test } from './fixtures.ts'

const PYTHON = process.env.FIDUCIAL_TEST_PYTHON
const EXAMPLE = 'resources/labs/micro-manager'

const SITES = { a: { x: 0, z: 0 }, b: { x: 30, z: 5 }, c: { x: 60, z: -3 } }

/** The example lab, with a small sensor of noise, so that no two frames are alike. */
function demoLab(folder) {
  const config = join(folder, 'demo.cfg')
  const sensor = ['X', 'Y'].map((axis) => `Property,Camera,OnCameraCCD${axis}Size,128`)
  writeFileSync(
    config,
    [readFileSync(`${EXAMPLE}/demo.cfg`, 'utf8'), ...sensor, 'Property,Camera,Mode,Noise'].join(
      '\n',
    ),
  )

  const lab = parse(readFileSync(`${EXAMPLE}/lab.yaml`, 'utf8'))
  return { ...lab, python: PYTHON, instruments: { scope: { ...lab.instruments.scope, config } } }
}

async function withStore(database, read) {
  const store = new Store(database, { snapshot: true })
  try {
    return await read(store)
  } finally {
    store.close()
  }
}

async function plan(ui) {
  await ui.page.keyboard.press('Control+k')
  await ui.page.getByRole('combobox', { name: 'Commands' }).fill('survey')
  await ui.page.keyboard.press('Enter')
  const form = ui.page.getByRole('dialog', { name: 'survey', exact: true })
  const field = (name) => form.getByLabel(name, { exact: true })
  const tick = (name) => form.getByRole('checkbox', { name, exact: true }).check()

  for (const [row, [name, place]] of Object.entries(SITES).entries()) {
    for (const [axis, value] of row > 0 ? Object.entries(place) : []) {
      await ui.set(`scope.${axis}`, String(value))
      await expect(ui.readback(`scope.${axis}`)).toContainText(new RegExp(`${Math.abs(value)}\\.0`))
    }
    if (row > 0) await ui.button('Add present position').click()
    await field(`Sites ${row + 1} name`).fill(name)
  }

  await tick('Z-stack')
  for (const [name, text] of Object.entries({ Bottom: '-2', Top: '2', Planes: '3' })) {
    await field(name).fill(text)
  }
  await tick('Channels')
  await ui.button('Add channel').click()
  await form.getByLabel(/^Channels 1 .*exposure/).fill('20')
  await form.getByLabel(/^Channels 2 .*exposure/).fill('150')
  await tick('Time points')
  await field('Count').fill('2')
  await field('Interval').fill('3')
  await field('Interval: unit').selectOption('s')

  await expect(ui.region('Summary')).toContainText('36 images')
  await ui.button('Start', form).click()
  await ui.button('Approve').click()
}

test('a two-colour z-stack time lapse is killed, resumed, and read back exactly', async ({
  fiducial,
}) => {
  test.skip(!PYTHON, 'FIDUCIAL_TEST_PYTHON names no Python with the libraries of the bridge')
  test.slow()
  const { database } = fiducial
  const folder = dirname(database)
  const countFrames = () => withStore(database, ({ frames }) => frames.where('true').length)

  await plan(await fiducial.open(demoLab(folder)))
  await expect.poll(countFrames, { intervals: [20] }).toBeGreaterThan(9)
  await fiducial.kill()
  expect(await countFrames()).toBeLessThan(36)

  const ui = await fiducial.open()
  await ui.button('Resume').click()
  await expect(async () => {
    const answer = ui.button('Do it again').or(ui.button('Move back, then go on'))
    if (await answer.isVisible()) await answer.click({ timeout: 1000 })
    await expect(ui.run).toContainText(/completed|warning/, { timeout: 300 })
  }).toPass({ intervals: [100] })

  const run = await withStore(database, ({ runs }) => runs.first(`workflow = 'survey'`))
  const out = join(folder, 'cells')
  const command = ['export', String(run.id), '--out', out, '--format', 'ome-tiff', '--db', database]
  execFileSync(process.execPath, ['bin/fiducial.js', ...command], {
    env: { ...process.env, FIDUCIAL_HOME: folder },
  })

  const input = `${JSON.stringify(out)}\n`
  const read = execFileSync(PYTHON, ['test/main/export/read_stacks.py'], { input, stdio: 'pipe' })
  const { stacks, error } = JSON.parse(String(read))
  expect([error, run.result.images, await countFrames()]).toEqual([undefined, 36, 36])

  for (const [name, { x, z }] of Object.entries(SITES)) {
    const taken = await withStore(database, ({ frames }) => {
      const own = frames.where(`labels ->> 'site' = ? ORDER BY id`, name)
      return Promise.all(own.map(async (row) => ({ ...row, ...(await frames.load(row.id)) })))
    })
    const digests = taken.map(({ channels }) =>
      createHash('sha256').update(channels[0].pixels).digest('hex'),
    )
    expect(stacks[name]).toMatchObject({
      shape: [2, 2, 3, 128, 128],
      channels: ['DAPI', 'FITC'],
      zyx: [2, 1, 1],
      digests,
    })
    expect(new Set(digests).size).toBe(12)

    const round = [
      ['DAPI', 20],
      ['FITC', 150],
    ].flatMap((channel) => {
      return [-2, 0, 2].map((height) => [...channel, expect.closeTo(x, 1), z + height])
    })
    const settings = ['Channel', 'exposure', 'x', 'z'].map((each) => `scope.${each}`)
    expect(taken.map(({ parameters }) => settings.map((id) => parameters[id]))).toEqual([
      ...round,
      ...round,
    ])
  }
})

test('a site is moved and another dropped during a pause', async ({ fiducial }) => {
  const ui = await fiducial.open(labWith({ approval: { survey: 'allow' } }))
  const sites = '[{ name: a, x: 0, y: 0 }, { name: b, x: 20, y: 0 }, { name: c, x: 40, y: 0 }]'
  await ui.say(`/run survey { imager: scope, sites: ${sites}, times: 2, every: 0.1 }`)
  await expect(ui.page.getByText(/next is due/).first()).toBeVisible()
  await ui.page.getByRole('button', { name: /^Pause/ }).click()

  await ui.page.getByText('Move or drop a site').click()
  const site = ui.page.getByRole('combobox', { name: 'Site', exact: true })
  await site.fill('a')
  await ui.button('Drop').click()
  await expect(ui.timeline).toContainText('You dropped site a.')

  await ui.set('scope.x', '25')
  await expect(ui.readback('scope.x')).toContainText(/^25\.0/)
  await site.fill('b')
  await ui.button('Move it to where the stage is').click()
  await expect(ui.timeline).toContainText('You moved site b to x 25')
  await expectAccessible(ui.page)

  await ui.button('Resume').click()
  await expect(ui.run).toContainText(/completed|warning/)
  const places = await withStore(fiducial.database, ({ frames }) =>
    frames.where('true').map(({ settings }) => settings.x),
  )
  expect(places).toEqual([0, 20, 40, 25, 40])
})

/** docs/how-to/revisit-cells.md, step by step, in the built-in lab. */
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { centrePixelOf, distance } from '../../common/frames/geometry.ts'
import { cellsOf } from '../../instruments/simulated/cells.ts'
import { Store } from '../../main/store/store.ts'
import { expectAccessible } from './accessibility.ts'
import { expect, labWith, test } from './fixtures.ts'

const HALF_SIDE = 32

async function startSurvey(ui) {
  const form = ui.page.getByRole('dialog', { name: 'survey', exact: true })
  await expect(ui.region('Summary')).toContainText(/\d+ images/)
  await ui.button('Start', form).click()
  await ui.button('Approve').click()
}

function show({ page }, view) {
  return page.getByRole('radiogroup', { name: 'View', exact: true }).getByText(view).click()
}

async function surveyArea(ui) {
  await ui.button('Type an area').press('Enter')
  for (const bound of [-HALF_SIDE, HALF_SIDE, -HALF_SIDE, HALF_SIDE]) {
    await ui.page.keyboard.type(String(bound))
    await ui.page.keyboard.press('Tab')
  }
  await ui.button('Survey…').click()
  await startSurvey(ui)
  await expect(ui.run).toContainText('completed', { timeout: 60_000 })
  await show(ui, 'Image')
}

async function mapTheCells(ui) {
  const { page } = ui
  await page.getByLabel('scope.Channel setpoint').selectOption('DAPI')
  await ui.button('Set scope.Channel').click()
  await expect(ui.readback('scope.Channel')).toContainText('DAPI')
  await show(ui, 'Map')
  await surveyArea(ui)
}

/** The frames of the last survey, with their pixels. */
async function revisitsIn(database) {
  const store = new Store(database, { snapshot: true })
  try {
    const run = store.runs.first("workflow = 'survey' ORDER BY id DESC")
    const records = store.frames.where('run = ? ORDER BY id', run.id)
    const frames = await Promise.all(records.map(({ id }) => store.frames.load(id)))
    return { status: run.status, frames }
  } finally {
    store.close()
  }
}

/** How far the light within 3.5 um of a frame's middle is centred from it, in um. */
function offCentre(frame) {
  const { pixels } = frame.channels[0]
  const [middle, step] = [centrePixelOf(frame), frame.geometry.perColumn.x]
  const half = pixels[Math.round(middle.y) * frame.width + Math.round(middle.x)] / 2
  const bright = [...pixels.keys()]
    .filter((at) => pixels[at] > half)
    .map((at) => ({ x: at % frame.width, y: Math.floor(at / frame.width) }))
    .filter((pixel) => distance(pixel, middle) * step < 3.5)

  expect(bright.length * step ** 2, 'the area of a nucleus').toBeLessThan(35)
  const mean = (axis) => bright.reduce((sum, pixel) => sum + pixel[axis], 0) / bright.length
  return distance({ x: mean('x'), y: mean('y') }, middle) * step
}

test('a tiled map is taken, its cells are found, and each is revisited', async ({ fiducial }) => {
  test.slow()
  const ui = await fiducial.open()
  const { page } = ui
  await mapTheCells(ui)

  await ui.button('Find objects').click()
  const panel = ui.region('Objects')
  const rows = panel.getByRole('option')
  await expect(panel.getByRole('status')).toContainText(/\d+ objects/)
  await panel.getByRole('checkbox', { name: /at the edge/ }).uncheck()

  const saving = page.waitForEvent('download')
  await ui.button('CSV').click()
  const [header, ...lines] = readFileSync(await (await saving).path(), 'utf8')
    .trim()
    .split('\r\n')
  const found = lines
    .map((line) => line.split(',').map(Number))
    .map(([, x, y, area]) => ({ x, y, area }))
  expect(header).toMatch(/^name,x \(um\),y \(um\),area \(um\^2\),mean/)

  await test.step('they are the cells that the simulator has there', async () => {
    const isNear = (cell) => (object) => distance(cell, object) < 0.6
    const cells = cellsOf(1)
    const inside = cells.filter(({ x, y }) => Math.max(Math.abs(x), Math.abs(y)) < HALF_SIDE - 4)
    expect(inside.length).toBeGreaterThan(8)
    expect(inside.map((cell) => found.filter(isNear(cell)).length)).toEqual(inside.map(() => 1))
    expect(found.filter((object) => !cells.some(isNear(object)))).toEqual([])
  })

  await test.step('the table sorts, and its selection is the overlay’s', async () => {
    const largest = found.reduce((a, b) => (b.area > a.area ? b : a))
    await ui.button('area µm²').dblclick()
    const picture = await page.locator('.viewport .picture').boundingBox()
    const share = (place) => (place + HALF_SIDE) / (2 * HALF_SIDE)
    await page.mouse.click(
      picture.x + share(largest.x) * picture.width,
      picture.y + share(largest.y) * picture.height,
    )
    await expect(rows.first()).toHaveAttribute('aria-selected', 'true')

    await panel.getByRole('listbox').press('Shift+ArrowDown')
    await expect(ui.button('Survey 2 selected…')).toBeVisible()
    await expectAccessible(page)
    await ui.button('Select none').click()
  })

  await test.step('a box gives the figures of the stored values, as it is drawn', async () => {
    await ui.button('Measure a box').click()
    const picture = await page.locator('.viewport .picture').boundingBox()
    await page.mouse.move(picture.x + picture.width / 2, picture.y + picture.height / 2)
    await page.mouse.down()
    await page.mouse.move(picture.x - 20, picture.y - 2)
    await expect(ui.region('Box')).toContainText(/^3[12](\.\d+)? × 3[12](\.\d+)?.µm/)

    const [, width, height] = (await ui.region('Box').textContent())
      .match(/\((\d+) × (\d+) px/)
      .map(Number)
    const mosaic = (await revisitsIn(fiducial.database)).frames.at(-1)
    const values = mosaic.channels[0].pixels.filter(
      (_, at) => at % mosaic.width < width && at < height * mosaic.width,
    )
    const mean = values.reduce((sum, value) => sum + value, 0) / values.length
    const shown = (name) => ui.region('Box').getByRole('row', { name }).getByRole('cell')
    await expect(shown('mean')).toHaveText(String(Number(mean.toPrecision(6))))
    await expect(shown('max')).toHaveText(String(values.reduce((a, b) => Math.max(a, b))))
    const clipped = values.filter((value) => value === 65535).length / values.length
    await expect(shown('saturated')).toHaveText(`${Number((100 * clipped).toPrecision(3))}%`)
    await page.mouse.up()
    await ui.button('Measure a box').click()
  })

  await ui.button(`Survey ${found.length} sites…`).click()
  await startSurvey(ui)
  await expect
    .poll(
      async () => {
        const { status, frames } = await revisitsIn(fiducial.database)
        return [status, frames.length]
      },
      { timeout: 60_000 },
    )
    .toEqual(['completed', found.length])

  const { frames } = await revisitsIn(fiducial.database)
  expect(Math.max(...frames.map(offCentre))).toBeLessThan(0.5)
})

test('an area is surveyed with a scanner that has no stage, and its sites are for that scanner', async ({
  fiducial,
}) => {
  const lab = labWith()
  lab.instruments.beam = { driver: join(import.meta.dirname, 'own-code/scanner.ts') }
  const ui = await fiducial.open(lab)
  await show(ui, 'Map')
  await ui.page.getByLabel('Map of').selectOption('beam')
  await surveyArea(ui)

  await ui.button('Find objects').click()
  await expect(ui.region('Objects').getByRole('option').first()).toContainText('1 -20.0 -20.0')
  await ui.button('Survey 9 sites…').click()
  await expect(ui.page.getByRole('dialog').getByLabel('Imager', { exact: true })).toHaveValue(
    'beam',
  )
})

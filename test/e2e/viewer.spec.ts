import { readdirSync } from 'node:fs'
import { join } from 'node:path'
import { expectAccessible } from './accessibility.ts'
import { expect, labWith, test } from './fixtures.ts'

const lab = {
  instruments: {
    scope: { driver: 'simulated-microscope' },
    card: { driver: join(import.meta.dirname, 'test-card.ts') },
  },
}

test('frames are zoomed, stretched, profiled, overlaid and compared', async ({ fiducial }) => {
  const ui = await fiducial.open(lab)
  const { page } = ui
  const canvas = ui.frame.locator('canvas')
  const caption = ui.frame.locator('figcaption')

  async function acquire(id) {
    await ui.page.getByLabel('Acquire with').selectOption('card')
    await ui.button('Acquire').click()
    await expect(ui.frame).toHaveAccessibleName(`Frame ${id}`)
  }

  async function pointAt(column, row) {
    const box = await canvas.boundingBox()
    await page.mouse.move(
      box.x + (box.width * (column + 0.5)) / 40,
      box.y + (box.height * (row + 0.5)) / 20,
    )
  }

  const colourAt = (x, y) =>
    canvas.evaluate(
      (canvas, [x, y]) => [...canvas.getContext('2d').getImageData(x, y, 1, 1).data],
      [x, y],
    )
  const widthOnScreen = async () => (await canvas.boundingBox()).width

  async function limit(name, text) {
    await page.getByRole('textbox', { name }).fill(text)
    await page.keyboard.press('Enter')
  }

  await test.step('the pointer reads stored values, and the wheel zooms about it', async () => {
    await acquire(1)
    await pointAt(0, 0)
    await expect(caption).toContainText('Fe NaN')
    await pointAt(30, 7)
    await expect(caption).toHaveText('x 79 µm · y 260 µm · Fe 30.7')

    const fitted = await widthOnScreen()
    await page.mouse.wheel(0, -600)
    await expect.poll(widthOnScreen).toBeCloseTo(4 * fitted, 0)
    await page.mouse.down()
    await page.mouse.move(600, 300)
    await page.mouse.up()
    await expect(caption).toContainText('Fe 30.7')

    await acquire(2)
    expect(await widthOnScreen()).toBeCloseTo(4 * fitted, 0)
    await ui.button('Zoom to 1:1').click()
    await expect.poll(widthOnScreen).toBe(40)
    await ui.frame.getByRole('application').press('0')

    const bar = ui.frame.getByText(/^\d+ µm$/)
    const share = (await bar.locator('div').boundingBox()).width / (await widthOnScreen())
    expect(80 * share).toBeCloseTo(Number.parseInt(await bar.innerText(), 10), 1)
  })

  await test.step('limits lock across frames', async () => {
    await ui.button('Contrast and colours').click()
    await limit('Lower limit', '1000')
    await expect(ui.region('Contrast')).toContainText('must be below the upper')
    await limit('Lower limit', '0')
    await limit('Upper limit', '255')
    await expect.poll(() => colourAt(20, 0)).toEqual([120, 120, 120, 255])

    await page.getByLabel('Place in the film').press('ArrowLeft')
    await expect.poll(() => colourAt(20, 0)).toEqual([20, 20, 20, 255])
    await page.getByLabel('Log scale').check()
    await expect.poll(() => colourAt(20, 0)).toEqual([161, 161, 161, 255])
    await page.getByLabel('Log scale').uncheck()

    await page.getByRole('slider', { name: 'Lower limit' }).press('PageUp')
    await expect.poll(async () => (await colourAt(20, 0))[0]).toBeLessThan(20)
    await page.getByRole('radio', { name: 'auto' }).check()
    await page.getByLabel('Colour map').selectOption('viridis')
    await expect.poll(() => colourAt(39, 19)).toEqual([253, 231, 37, 255])
  })

  await test.step('channels add up, and a line gives their profiles', async () => {
    await page.getByLabel('Channel', { exact: true }).selectOption('Overlay')
    await expect.poll(() => colourAt(39, 19)).toEqual([255, 255, 255, 255])

    await ui.button('Line profile').click()
    await pointAt(2, 2)
    await page.mouse.down()
    await pointAt(8, 5)
    await page.mouse.up()
    await expect(ui.region('Profile')).toContainText('15 µm long')
    await expect(ui.region('Profile').getByRole('img')).toHaveAccessibleName(
      'value against distance (µm), 7 points, beside Zn',
    )
    await expectAccessible(page)

    await page.getByRole('checkbox', { name: 'Zn' }).uncheck()
    await expect.poll(() => colourAt(39, 19)).toEqual([0, 255, 0, 255])
    await ui.button('Line profile').click()
    await ui.button('Contrast and colours').click()
  })

  await test.step('two frames are compared', async () => {
    await ui.button('Compare').click()
    await expect(ui.frame).toHaveCount(2)
    await ui.button('Zoom to 1:1').click()
    await expect
      .poll(() => canvas.evaluateAll((both) => both.map((each) => each.clientWidth)))
      .toEqual([40, 40])
    await ui.button('Fit the frame').click()
    await expectAccessible(page)

    await page.getByRole('radio', { name: 'blink' }).check()
    await page.getByRole('figure', { name: 'Frame 1' }).waitFor()
    await page.getByRole('figure', { name: 'Frame 2' }).waitFor()

    await page.getByRole('radio', { name: 'difference' }).check()
    await expect(ui.frame).toHaveAccessibleName('Frame 2 less frame 1')
    await pointAt(5, 0)
    await expect(caption).toContainText('Δ Fe 100')

    await ui.page.getByLabel('Acquire with').selectOption('card')
    await ui.button('Acquire').click()
    await expect(ui.region('Viewer')).toContainText('Frames 3 and 1 differ in size')
    await ui.button('Compare').click()
  })

  await test.step('a wide frame keeps every pixel, and a photograph its colours', async () => {
    await expect(ui.frame).toHaveAccessibleName('Frame 3')
    await ui.button('Zoom to 1:1').click()
    await expect
      .poll(async () => (await colourAt(1, 0))[0] - (await colourAt(0, 0))[0])
      .toBe(253 - 68)
    await ui.frame.getByRole('application').press('ArrowRight')
    await expect(caption).toHaveText(/^x 25(59 px.*grey 4095|60 px.*grey 0)$/)

    await acquire(4)
    expect(await colourAt(2, 0)).toEqual([0, 0, 255, 255])
  })
})

test('each run has its own frames, and those taken by hand outlast a reload and a restart', async ({
  fiducial,
}) => {
  let ui = await fiducial.open(labWith({ approval: { '*': 'allow' } }))
  const strip = () => ui.page.getByRole('navigation', { name: 'Frames' }).getByRole('button')
  const expectFrames = async (...ids) => {
    await expect(ui.frame).toHaveAccessibleName(`Frame ${ids.at(-1)}`)
    const labels = () => strip().evaluateAll((all) => all.map((each) => each.ariaLabel))
    await expect.poll(labels).toEqual(ids.map((id) => `Show frame ${id}`))
  }
  const scan = async (id, more) => {
    await ui.say(`/run scan { axes: [{ parameter: scope.z, from: 0, to: 1, points: 2 }], ${more} }`)
    await expect(ui.run).toContainText(new RegExp(`#${id}.*completed`))
  }
  const open = (id) => ui.runs.getByRole('button', { name: new RegExp(`#${id}\\b`) }).click()

  await scan(1, 'imager: scope')
  await scan(2, 'imager: scope')
  await scan(3, 'measure: scope.beam')
  for (const id of [5, 6]) {
    await ui.button('Acquire').click()
    await expect(ui.frame).toHaveAccessibleName(`Frame ${id}`)
  }
  await ui.page.reload()
  await expectFrames(5, 6)

  await open(1)
  await ui.button('Aids').click()
  await expectFrames(1, 2)
  await ui.button('Start…').click()
  await ui.page.getByRole('option', { name: /^track/ }).click()
  await expect(ui.page.getByRole('dialog').getByLabel('Reference')).toHaveValue('2')
  await ui.button('Close').click()
  await open(3)
  await expect(ui.page.getByRole('figure', { name: /^Frame/ })).toHaveCount(0)

  await fiducial.kill()
  ui = await fiducial.open()
  await expectFrames(5, 6)
  await expectAccessible(ui.page)
  await ui.button('Export the images taken by hand').click()
  const dialog = ui.page.getByRole('dialog')
  await expect(dialog.getByRole('textbox')).toHaveValue(/by-hand$/)
  await ui.button('Export', dialog).click()
  await expect(dialog.getByRole('status')).toContainText('Exported 2 frames')
  const folder = await dialog.locator('code').textContent()
  expect(readdirSync(join(folder, 'frames'))).toEqual(
    [5, 6].map((id) => `frame-00000${id}.ome.tif`),
  )
})

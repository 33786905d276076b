import { expect, labWith, test } from './fixtures.ts'

test('one click takes an image, shown with its axes and its stored values', async ({
  fiducial,
}) => {
  const ui = await fiducial.open(labWith())

  await ui.button('Acquire').click()
  await expect(ui.frame.getByRole('img')).toHaveAccessibleName('Axes: x (µm) and y (µm)')

  const canvas = ui.frame.locator('canvas')
  const { width, height, greys } = await canvas.evaluate((canvas) => {
    const { width, height } = canvas
    const { data } = canvas.getContext('2d').getImageData(0, 0, width, height)
    return { width, height, greys: new Set(data).size }
  })
  expect(greys).toBeGreaterThan(50)

  await ui.page.getByLabel('Channel', { exact: true }).selectOption('transmission')
  const box = await canvas.boundingBox()
  await ui.page.mouse.move(box.x + (box.width * 40.5) / width, box.y + (box.height * 9.5) / height)

  const stored = await ui.page.evaluate(async () => {
    const response = await fetch('/frames/1/pixels?channel=transmission')
    return [...new Uint16Array(await response.arrayBuffer())]
  })
  await expect(ui.frame).toContainText(new RegExp(`transmission ${stored[9 * width + 40]}$`))

  await ui.button('Acquire').click()
  await expect(ui.frame).toHaveAccessibleName('Frame 2')
  await ui.button('Show frame 1').click()
  await expect(ui.frame).toHaveAccessibleName('Frame 1')
  await ui.button('Follow the latest').click()
  await expect(ui.frame).toHaveAccessibleName('Frame 2')
})

test('sets parameters, and says beside the field why it would not', async ({ fiducial }) => {
  const ui = await fiducial.open(labWith({ limits: { 'scope.z': [-20, 20] } }))
  const problem = ui.region('scope').getByRole('alert')

  await ui.set('scope.z', '3')
  await expect(ui.readback('scope.z')).toHaveText(/^3\.0+ µm$/)

  await ui.button('Count scope.counts').click()
  await expect(ui.page.getByLabel('scope.counts last count')).toHaveText(/^\d{3,} $/)

  await ui.set('scope.z', '1,5')
  await expect(problem).toContainText('"1,5" is not a number')
  await ui.set('scope.z', '21')
  await expect(problem).toContainText('21 µm is outside the limits -20 to 20 µm')
  await expect(ui.readback('scope.z')).toHaveText(/^3\.0+ µm$/)

  await ui.page.getByLabel('scope.shutter setpoint').selectOption('closed')
  await ui.button('Set scope.shutter').click()
  await expect(ui.readback('scope.shutter')).toHaveText('closed')
  await expect(ui.runs).toContainText('Show manual calls (4)')
})

test('a focus sweep is approved, stopped, resumed and paused', async ({ fiducial }) => {
  const ui = await fiducial.open(labWith({ scope: { travelMs: 400 } }))

  await ui.page.getByRole('button', { name: 'Sweep the focus' }).click()
  await expect(ui.region('Approve this run')).toContainText('scope.z')
  await ui.button('Approve').click()
  await expect(ui.plot).toBeVisible()

  await ui.set('scope.x', '1')
  await expect(ui.region('scope').getByRole('alert')).toContainText(/run 1/i)

  await ui.page.keyboard.press('Escape')
  await expect(ui.run).toContainText('stopped')
  await ui.button('Resume').click()

  // A Stop that cut an exposure short leaves a question, and one that cut a move short does not.
  const again = ui.button('Do it again')
  await ui.page.addLocatorHandler(again, () => again.click())
  await expect(ui.plot).toContainText(/([5-9]|1\d) points/)

  await ui.page.keyboard.press('F8')
  await expect(ui.run).toContainText('paused')
  await ui.button('Resume').click()

  await expect(ui.run).toContainText('completed')
  await expect(ui.plot.getByRole('img')).toHaveAccessibleName(
    'sharpness against scope.z (µm), 21 points',
  )
})

test('a series shows as it is taken, fetches few of its frames, and tells what Stop left', async ({
  fiducial,
}) => {
  const ui = await fiducial.open(labWith())
  const fetched = new Set()
  ui.page.on('request', (request) => fetched.add(request.url().match(/frames\/(\d+)\/pixels/)?.[1]))

  await ui.say('/call scope.acquire_series { count: 5000, width: 3.2, step: 0.1 }')
  await expect(ui.frame).toHaveAccessibleName(/^Frame [2-9]\d\d+$/, { timeout: 20_000 })
  await expect(ui.frame).toContainText(/:\d\d\.\d{3}/)
  const taken = Number((await ui.frame.getAttribute('aria-label')).replace(/\D/g, ''))
  expect(fetched.size).toBeLessThan(taken / 5)

  await ui.page.keyboard.press('Escape')
  const tally = ui.page.getByText(/It kept \d+ of 5000 frames/).first()
  const [, kept] = (await tally.textContent()).match(/kept (\d+)/)
  await expect(ui.frame).toHaveAccessibleName(`Frame ${kept}`)
  await expect(ui.button(`Show frame ${kept - 1}`).locator('canvas')).toHaveJSProperty('width', 32)
})

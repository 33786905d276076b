import { expectAccessible } from './accessibility.ts'
import { expect, labWith, test } from './fixtures.ts'

const SURVEY = {
  imager: 'scope',
  sites: [
    { name: 'a', x: 0, y: 0 },
    { name: 'b', x: 40, y: -25 },
  ],
  channels: [
    { name: 'DAPI', set: { 'scope.Channel': 'DAPI' } },
    { name: 'FITC', set: { 'scope.Channel': 'FITC' }, everyNth: 2 },
  ],
  stack: { parameter: 'scope.z', range: [2, 6], points: 3 },
  times: 3,
}

test('a stack is walked, overlaid, projected and played, and a gap says what it is', async ({
  fiducial,
}) => {
  const faults = [{ kind: 'hung-acquisition', from: 22, count: 1 }]
  const ui = await fiducial.open(
    labWith({ scope: { faults, travelMs: 0, sample: undefined }, approval: { survey: 'allow' } }),
  )
  const { page } = ui
  const viewer = ui.region('Viewer')
  const slider = (name) => viewer.getByRole('slider', { name, exact: true })
  const shows = (title) => expect(ui.frame).toHaveAccessibleName(title)
  const limitsOf = (name) => viewer.getByRole('group', { name: `Limits of ${name}` })

  // It follows the run, which hangs at the first FITC plane of site a in the last round.
  await ui.say(`/run survey ${JSON.stringify(SURVEY)}`)
  await shows('Frame 21')
  await expect(slider('Plane')).toHaveAttribute('aria-valuetext', '3/3 · 6 µm')
  await slider('Site').press('ArrowRight')
  await expect(viewer).toContainText('Not taken yet')
  await expect(ui.frame).toHaveCount(0)

  await page.keyboard.press(',')
  await shows('Frame 18')
  await page.keyboard.press('c')
  await expect(viewer).toContainText('FITC is taken at one time point in 2.')
  await page.keyboard.press('o')
  await shows('Frame 18')
  await expect(viewer).toContainText('FITC: skipped')
  await page.keyboard.press(',')
  await shows('Frames 9 + 12')

  await ui.button('Contrast and colours').click()
  await limitsOf('FITC').getByRole('textbox', { name: 'Upper limit' }).fill('54321')
  await slider('Plane').press('[')
  await shows('Frames 8 + 11')
  await expect(limitsOf('FITC').getByRole('textbox', { name: 'Upper limit' })).toHaveValue('54321')
  await expect(limitsOf('DAPI').getByRole('radio', { name: 'auto' })).toBeChecked()
  await page.keyboard.press('m')
  await shows('Maximum of 6 frames')
  await expectAccessible(page)
  await ui.button('Contrast and colours').click()

  await ui.button('Maximum projection').click()
  await ui.button('Overlay the channels').click()
  await ui.button('Play Plane').click()
  for (const id of [10, 12, 11]) {
    await page.waitForFunction(
      (id) => document.querySelector(`figure[aria-label="Frame ${id}"]`),
      id,
    )
  }
  await ui.button('Follow the latest').click()
  await shows('Frame 21')

  // What went as planned is a line for each visit, and the call that was stopped stands by itself.
  await page.getByRole('button', { name: /^Stop/ }).click()
  await expect(ui.call('Acquire')).toHaveText([/stopped/])
  await ui.timeline
    .getByRole('button', { name: /^6 images/ })
    .first()
    .click()
  await expect(ui.call('Acquire').first()).toContainText('succeeded')

  // Each series has its own frames.
  for (const count of [4, 3]) {
    await ui.say(`/call scope.acquire_series { count: ${count} }`)
    await expect(slider('Frame')).toHaveAttribute('aria-valuetext', `${count}/${count}`)
  }
  await slider('Frame').press('Home')
  await shows('Frame 26')
})

import { expectAccessible } from './accessibility.ts'
import { calls, expect, labWith, test } from './fixtures.ts'

const sweep = (from, points = 2) => ({
  axes: [{ parameter: 'scope.z', from, to: from + 1, points }],
  measure: 'scope.z',
})

function lineUp({ page }, input) {
  return page.evaluate(
    (json) => {
      const headers = { 'content-type': 'application/json' }
      return fetch('/rpc/start', { method: 'POST', headers, body: JSON.stringify({ json }) })
    },
    { workflow: 'scan', input, queue: true },
  )
}

test('a queue is approved, reordered, and started again after kill -9', async ({ fiducial }) => {
  let ui = await fiducial.open(labWith())
  const order = () => ui.region('Queue').getByRole('listitem')

  for (const from of [1, 3, 5, 7]) await lineUp(ui, sweep(from))
  await ui.button('Hold the queue').click()
  await ui.button('Cancel run 4').click()
  for (const left of [3, 2, 1]) {
    await expect(order().filter({ hasText: 'needs approval' })).toHaveCount(left)
    await ui.button('Approve').first().click()
  }
  await expect(order()).toHaveText([/#1 · ready/, /#2 · ready/, /#3 · ready/])

  await order().last().getByRole('button').first().press('Alt+ArrowUp')
  await expect(order()).toHaveText([/#1/, /#3/, /#2/])
  await ui.button('Move run 1 later').press('Enter')
  await expect(order()).toHaveText([/#3/, /#1/, /#2/])
  await expect(ui.button('Move run 1 later')).toBeFocused()
  await order().nth(1).dragTo(order().last())
  await expect(order()).toHaveText([/#3/, /#2/, /#1/])
  await fiducial.kill()

  ui = await fiducial.open()
  await expect(ui.region('Queue')).toContainText('Held. Fiducial was restarted.')
  await expect(order()).toHaveText([/#3 · ready/, /#2 · ready/, /#1 · ready/])
  await expectAccessible(ui.page)

  await ui.button('Start the queue').click()
  await expect(ui.runs.getByRole('button', { name: 'completed' })).toHaveCount(3)
  await expect(ui.readback('scope.z')).toHaveText(/^2\.0+ µm$/)
})

test('a queue says why it waits, and two clicks cancel one run', async ({ fiducial }) => {
  const ui = await fiducial.open(labWith())
  const { mouse } = ui.page
  const order = ui.region('Queue').getByRole('listitem')

  await ui.say(`/run scan ${JSON.stringify(sweep(0))}`)
  await expect(ui.run).toContainText('waiting')
  for (const from of [1, 3, 5, 7]) await lineUp(ui, sweep(from))
  await expect(ui.region('Queue')).toContainText('Waits for #1, which needs your answer.')
  await ui.button('Hold the queue').click()
  await order.first().getByRole('button').first().click()
  await expect(ui.timeline).toContainText('held until you start it. Hold was pressed.')

  const cancelled = []
  ui.page.on('request', (request) => {
    if (request.url().endsWith('/cancel')) cancelled.push(request.postDataJSON().json.run)
  })
  await ui.button('Cancel run 2').click()
  await expect(order).toHaveCount(3)
  await expect(ui.button('Cancel run 3')).toBeEnabled()
  await ui.button('Cancel run 3').hover()
  await mouse.down({ clickCount: 2 })
  await mouse.up({ clickCount: 2 })

  // Nor does a separate click count, if it comes just as the list shifts.
  const { x, y } = await ui.button('Cancel run 3').boundingBox()
  const strayClick = ui.page.evaluate(clickOnceGone, { run: 3, x: x + 9, y: y + 9 })
  await ui.button('Cancel run 3').click()
  await strayClick
  await expect(ui.button('Cancel run 4')).toBeEnabled()
  await expect(order).toHaveText([/#4/, /#5/])
  expect(cancelled).toEqual([2, 3])
})

/** Runs in the page. */
function clickOnceGone({ run, x, y }) {
  return new Promise((resolve) => {
    new MutationObserver((_, observer) => {
      if (document.querySelector(`[aria-label="Cancel run ${run}"]`)) return

      observer.disconnect()
      const button = document.elementFromPoint(x, y).closest('[aria-label^=Cancel]')
      resolve(button.dispatchEvent(new MouseEvent('click', { bubbles: true, detail: 1 })))
    }).observe(document.body, { childList: true, subtree: true })
  })
}

test('a run is followed, annotated, inspected and found again', async ({ fiducial, model }) => {
  model.script([
    calls(['scan', sweep(1, 5000)]),
    { content: 'The waist is \\(w_0^2\\), for $5 or $10.' },
  ])
  const ui = await fiducial.open(labWith({ models: [model.config], approval: { scan: 'allow' } }))
  const { page } = ui
  const search = page.getByRole('searchbox', { name: 'Search the runs' })
  const listed = ui.runs.getByRole('button', { name: /#\d/ })

  await ui.say('Measure the beam')
  await ui.timeline.getByRole('button', { name: '#2' }).click()
  await expect(listed).toHaveText([/#1/, /#2.*\d+% · about \d+ (s|min) left/])
  await page.keyboard.press('F8')
  await expect(listed).toHaveText([/paused/, /paused/])
  await expect(page.getByText(/about .* left/)).toHaveCount(0)
  await ui.button('1 child run').click()
  await expect(listed).toHaveCount(1)

  await ui.button('Add note').click()
  await page.keyboard.type('Ice on the <b>window</b>, 50%')
  await page.keyboard.press('Enter')
  await expect(ui.timeline).toContainText('Ice on the <b>window</b>, 50%')

  await page.getByRole('radio', { name: 'Checkpoints' }).check()
  await ui.timeline.getByTitle('Inspect or name').last().click()
  const sheet = page.getByRole('dialog')
  await expect(sheet).toContainText(/scope\.z1\.\d+ µm.*"index": \d/s)
  await page.keyboard.type('Before refill')
  await page.keyboard.press('Enter')
  await expect(ui.timeline).toContainText('Before refill')
  await expectAccessible(page)
  await ui.button('Close', sheet).click()

  await page.getByRole('radio', { name: 'Notes' }).check()
  await expect(ui.timeline).toHaveText(/^Before refill.*Ice on/)

  await search.fill('PAUSED refill window</b>')
  await expect(listed).toHaveText([/#2.*Ice on/])
  await search.fill('5%')
  await expect(ui.runs).toContainText('No run has all of these words')
  await search.fill('')

  await ui.button('Give up').click()
  await ui.button('Give up for good').click()
  await ui.button('in #1').click()
  await ui.button('Resume').click()
  await expect(ui.timeline.locator('math')).toHaveCount(1)
  await expect(ui.timeline).toContainText('for $5 or $10.')
  await search.fill('waist')
  await expect(listed).toHaveText([/#1.*The waist/])
})

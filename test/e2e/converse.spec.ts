import { mkdirSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'
import sharp from 'sharp'
import { calls, expect, labWith, test } from './fixtures.ts'

const allowed = { 'scope.*': 'allow' }

const SERVER = fileURLToPath(import.meta.resolve('../instruments/mcp/scripted-server.js'))

test('the model acts, sees the frame, and its reply streams in', async ({ fiducial, model }) => {
  const content = `The field is **slightly blurred**. ${'It needs focusing. '.repeat(12)}The end.`
  model.script([calls(['scope_acquire_image']), { content }], { latency: 100, chunkSize: 12 })
  const ui = await fiducial.open(labWith({ models: [model.config], approval: allowed }))

  await ui.say('What is under the beam?')
  await expect(ui.timeline.locator('[aria-busy]')).toContainText('The field is')
  await expect(ui.run).toContainText('completed')

  await expect(ui.timeline.getByText('The end.')).toHaveCount(1)
  await expect(ui.timeline.locator('strong')).toHaveText('slightly blurred')
  await expect(ui.button('Show frame 1', ui.call('succeeded'))).toBeVisible()
  await expect(ui.frame).toHaveAccessibleName('Frame 1')
  expect(model.lastHeard()).toContain('data:image/')
})

test('a message typed mid-run steers the next round', async ({ fiducial, model }) => {
  const typed = Promise.withResolvers()
  model.script([
    () => typed.promise.then(() => calls(['scope_read'])),
    { content: 'Staying at this depth.' },
    { content: 'You are welcome.' },
  ])
  const ui = await fiducial.open(labWith({ models: [model.config] }))

  await ui.say('Survey the sample')
  await expect.poll(() => model.requests.length).toBe(1)
  await ui.say('Leave z alone')
  await expect(ui.timeline).toContainText('Will be read next round')
  typed.resolve()

  await expect(ui.timeline).toContainText('Staying at this depth.')
  await expect(ui.timeline).not.toContainText('Will be read next round')
  expect(model.lastHeard()).toContain('Leave z alone')

  await ui.say('Thanks')
  await expect(ui.timeline).toContainText('You are welcome.')
  await expect(ui.run).toContainText('#1')
})

test('pasted and dropped images reach the model', async ({ fiducial, model }) => {
  const content = '<b>Both</b> seen. ![plot](http://127.0.0.1/plot.png)'
  model.script([{ content }])
  const ui = await fiducial.open(labWith({ models: [model.config] }))
  const create = { width: 64, height: 48, channels: 3, background: 'teal' }
  const png = await sharp({ create }).png().toBuffer()

  await hand(ui, 'paste', 'notes.png', Buffer.from('not an image'))
  await expect(ui.region('Composer').getByRole('alert')).toContainText('notes.png')
  await hand(ui, 'paste', 'pasted.png', png)
  await expect(ui.button('Remove image 1')).toBeVisible()
  await hand(ui, 'drop', 'dropped.png', png)
  await expect(ui.button('Remove image 2')).toBeVisible()
  await ui.say('Find these')

  // A model's HTML stays text, and its images are not loaded.
  const reply = ui.timeline.getByRole('article', { name: 'Reply from' })
  await expect(reply.locator('.markdown')).toHaveText('<b>Both</b> seen. [image: plot]')
  await expect(reply.locator('b, img')).toHaveCount(0)
  expect(model.lastHeard().match(/data:image\//g)).toHaveLength(2)
})

test('odd text from a model or a tool stays text', async ({ fiducial, model }, { outputDir }) => {
  const odd = '<i>x</i><img src=x>'
  const tools = {
    [odd]: { listed: { description: `Says ${odd}` } },
    look: { result: { content: [{ type: 'text', text: `Saw ${odd}` }] } },
    mark: { error: { code: -1, message: `Broke ${odd}` } },
  }
  mkdirSync(outputDir, { recursive: true })
  writeFileSync(join(outputDir, 'tools.json'), JSON.stringify(tools))

  // Left as it is, this mark would show the dose as 01.
  const marking = calls(['rig_look'], ['rig_mark', { label: `${odd}\u202e`, dose: 10 }])
  const content = '[run](javascript:void(0)) [manual](http://127.0.0.1/) $$\\href{/}{y}$$'
  model.script([marking, { content }])

  const mcpServers = { rig: { command: process.execPath, args: [SERVER, outputDir] } }
  const approval = { 'rig.look': 'allow' }
  const ui = await fiducial.open(labWith({ models: [model.config], mcpServers, approval }))
  const madeOfText = ui.page.locator('i:text-is("x"), img[src="x"]')
  const card = ui.region('Approval needed')

  await ui.say(odd)
  await expect(card).toContainText(`label "${odd}\\u202e", dose 10`)
  await expect(card).not.toContainText('\u202e')
  await expect(madeOfText).toHaveCount(0)
  await ui.button('Approve').click()

  const reply = ui.timeline.getByRole('article', { name: 'Reply from' }).last()
  await expect(reply.locator('.katex')).toBeVisible()
  await expect(reply.locator('a')).toHaveText(['manual'])

  await ui.call('rig.look').getByRole('button').click()
  await ui.say('/help')
  await expect(ui.call('rig.look')).toContainText(`Saw ${odd}`)
  await expect(ui.call('rig.mark')).toContainText(`Broke ${odd}`)
  await expect(ui.region('Command output')).toContainText(`rig.${odd} Says ${odd}`)
  await expect(ui.runs).toContainText(odd)
  await expect(madeOfText).toHaveCount(0)
})

test('unattended work asks the operator, and ends with a summary', async ({ fiducial, model }) => {
  model.script([
    calls(['ask_operator', { question: 'Which bundle matters?' }]),
    calls(['finish', { summary: 'The left bundle is in view.' }]),
  ])
  const ui = await fiducial.open(labWith({ models: [model.config] }))

  await ui.page.getByRole('radio', { name: 'Unattended' }).check()
  await ui.say('Centre a bundle')
  await expect(ui.region('A question for you')).toContainText('Which bundle matters?')
  await ui.page.getByLabel('Your answer').fill('The left one')
  await ui.button('Answer').click()

  await expect(ui.region('Result')).toContainText('The left bundle is in view.')
  expect(model.lastHeard()).toContain('The left one')
})

function hand(ui, how, name, bytes) {
  return ui.message.evaluate(
    (box, { how, name, bytes }) => {
      const data = new DataTransfer()
      data.items.add(new File([new Uint8Array(bytes)], name))
      const init = { bubbles: true, cancelable: true, clipboardData: data, dataTransfer: data }
      box.dispatchEvent(how === 'paste' ? new ClipboardEvent(how, init) : new DragEvent(how, init))
    },
    { how, name, bytes: [...bytes] },
  )
}

import { once } from 'node:events'
import { readFileSync, writeFileSync } from 'node:fs'
import { createServer } from 'node:http'
import { dirname, join } from 'node:path'
import { json } from 'node:stream/consumers'
import { expect, it, onTestFinished, vi } from 'vitest'
import { parseLab } from '../../../main/lab/file/read-lab.ts'
import { openLab, sweep } from '../../support/open-lab.ts'

const SECRET = 'T000/B000/hush-hush'
const QUICK = { measure: 'rig.x', interval: '1s', count: 1 }

/** A lab whose webhook answers with these statuses in turn, and then with 200. */
async function openWatchedLab({ statuses = [], keys = {}, ...options } = {}) {
  const bodies = []
  const server = createServer(async (request, response) => {
    bodies.push(await json(request))
    const status = await (statuses.shift() ?? 200)
    response.writeHead(status).end(status === 200 ? 'ok' : `No ${request.url}`)
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')
  onTestFinished(() => void server.close())

  const webhook = `http://127.0.0.1:${server.address().port}/services/${SECRET}`
  const lab = await openLab({ ...options, keys: { ...keys, webhook } })
  const lines = () =>
    bodies.flatMap(({ text }) => text.replaceAll('Simulated lab: ', '').split('\n'))
  const watch = async (input = {}) => {
    return lab.settled(await lab.api.start({ workflow: 'monitor', input: { ...QUICK, ...input } }))
  }
  return { ...lab, bodies, lines, watch }
}

async function nextProblem({ engine }, isWanted) {
  for await (const { topic, text } of engine.events(engine.store.seq, 'program')) {
    if (topic === 'webhook' && isWanted(text)) return text
  }
}

it('tells of a run that could not be saved, which has still completed', async () => {
  const lab = await openWatchedLab()
  const folder = join(dirname(lab.database), 'out')
  const run = await lab.api.start({ workflow: 'scan', input: sweep(2), saveTo: { folder } })
  await lab.question()
  writeFileSync(folder, 'in the way')
  await lab.answer('approve')
  await lab.settled(run)
  await lab.engine.close()

  expect(lab.lines()).toContainEqual(expect.stringMatching(/^Run 1 .* is done\.$/))
  expect(lab.lines()).toContainEqual(
    expect.stringMatching(/^Run 1 .*: It was not saved\. .*folder/),
  )
  expect(readFileSync(folder, 'utf8')).toBe('in the way')
})

it('tells of a question, a failure, an anomaly and an end, up to the moment of closing', async () => {
  const lab = await openWatchedLab()
  const scan = await lab.api.start({ workflow: 'scan', input: sweep(2) })
  await expect.poll(lab.lines).toHaveLength(1)

  await lab.answer('deny')
  await expect.poll(() => lab.store.runs.get(scan.id).status).toBe('failed')
  await lab.call('rig.set', { x: 3 })
  await lab.call('rig.set', { x: 999 })
  await lab.watch({ max: 1 })
  await lab.engine.close()

  expect(lab.lines().toSorted()).toEqual([
    'Run 1 (Scan rig.z 1 → 2 (2 points)) needs you: approve it or deny it.',
    'Run 1 (Scan rig.z 1 → 2 (2 points)) was denied: The operator said no.',
    'Run 4 (Monitor rig.x every 1 s) is done.',
    'Run 4 (Monitor rig.x every 1 s): rig.x read 3 um, above 1 um.',
  ])
  expect(readFileSync(lab.database, 'latin1')).not.toContain('hush')
})

it('tells of a trip, and repeats nothing when the lab is opened again', async () => {
  const lab = await openWatchedLab({
    keys: { interlocks: [{ parameter: 'rig.x', within: [0, 1] }] },
  })
  await lab.watch()
  lab.rig.values.x = 5
  await expect.poll(() => lab.rig.stops).toBe(1)
  await lab.api.start({ workflow: 'scan', input: sweep(2) })
  await lab.question()

  const reopened = await lab.reopen()
  expect(lab.lines()).toHaveLength(3)
  expect(lab.lines()).toContain('Interlock: rig.x read 5 um, and must be within 0 to 1 um.')

  reopened.store.runs.update(1, { title: 'Touched, but no news' })
  await reopened.engine.close()
  expect(lab.lines()).toHaveLength(3)
})

it("leaves no way for anyone's words to mention a channel, forge a link or add a line", async () => {
  const lab = await openWatchedLab({ replies: [{ text: 'No' }] })
  await lab.settled(
    await lab.chat('<!channel> & <http://a.example|b>\n@here [c](http://d.example)'),
  )
  await lab.engine.close()

  const [{ text, ...options }] = lab.bodies
  expect(text).toContain('&lt;!channel&gt; &amp; &lt;http://a.example|b&gt;')
  expect(text).not.toMatch(/[<>\n]|@here|\]\(/)
  expect(options).toEqual({ mrkdwn: false, unfurl_links: false, unfurl_media: false })
})

it('keeps no run waiting, shows a failure without the address, and tries again', async () => {
  const answer = Promise.withResolvers()
  const lab = await openWatchedLab({ statuses: [answer.promise] })
  await lab.watch()
  await expect.poll(lab.lines).toHaveLength(1)
  expect((await lab.watch()).status).toBe('completed')

  answer.resolve(503)
  expect(await nextProblem(lab, Boolean)).toBe(
    'The webhook is not getting through: it answered with HTTP 503.',
  )
  await nextProblem(lab, (text) => text === '')
  expect(lab.bodies[1].text).toMatch(/Run 1 .* done.\n.*Run 2 .* done./)
})

it('says on the terminal that the last message was refused', async () => {
  const write = vi.spyOn(process.stderr, 'write').mockReturnValue(true)
  onTestFinished(() => write.mockRestore())
  const lab = await openWatchedLab({ statuses: [404] })
  await lab.watch()
  await lab.engine.close()

  expect(lab.bodies).toHaveLength(1)
  expect(write).toHaveBeenCalledWith(expect.stringContaining('HTTP 404'))
})

it.each([`hooks.example/${SECRET}`, `https://me:pw@hooks.example/${SECRET}`, `{ url: ${SECRET} }`])(
  'refuses %s without repeating it',
  async (written) => {
    const { message } = await parseLab(`webhook: ${written}`).catch((error) => error)
    expect(message).toMatch(/webhook.*address/)
    expect(message).not.toContain('hush')
  },
)

it('tells of a safe state that was sent unasked, that it is not reached, and when it is', async () => {
  const lab = await openWatchedLab({ keys: { safeState: { 'rig.shutter': 'closed' } } })
  const { write } = lab.rig.on
  lab.rig.on.write = () => Promise.reject(new Error('Jammed.'))
  await lab.approved('scan', sweep(1))
  await expect.poll(lab.lines).toContainEqual(expect.stringContaining('not safe'))

  lab.rig.on.write = write
  await expect.poll(lab.lines).toContain('The safe state is now confirmed.')
  expect(lab.lines().filter((line) => line.includes('safe state'))).toEqual([
    'The safe state was sent. Run 1 failed.',
    'The lab is not safe. The safe state of rig.shutter was not reached: Jammed.',
    'The safe state is now confirmed.',
  ])
})

import { statfs } from 'node:fs/promises'
import { expect, test, vi } from 'vitest'
import { openLab } from '../../support/open-lab.ts'
import { hosted, useScratchHome } from '../server/hosted.ts'

vi.mock('node:fs/promises', async (original) => ({ ...(await original()), statfs: vi.fn() }))

const leaveFree = (bytes) => statfs.mockResolvedValue({ blocks: 1e12, bavail: bytes, bsize: 1 })

/** 10,000 pixels, of which the simulator stores 4 bytes each. */
const field = { width: 10, height: 10, step: 0.1 }
const sharpness = { sharpness: 'scope', field }
const along = (points) => [{ parameter: 'scope.z', from: 0, to: 1, points }]
const scanOf = (points) => ({
  workflow: 'scan',
  input: { axes: along(points), imager: 'scope', field },
})

async function open() {
  leaveFree(1e6)
  useScratchHome()
  const { api } = await hosted({})
  const runOf = async (id) => (await api.overview()).runs.find((run) => run.id === id)

  async function approve(run) {
    const asked = async () => (await api.overview()).questions.find((each) => each.run === run.id)
    await expect.poll(asked).toBeDefined()
    const { id, body } = await asked()
    await api.answer({ question: id, answer: { kind: 'approve' } })
    return body.lines
  }

  const ends = (run, status) => expect.poll(() => runOf(run.id)).toMatchObject({ status })
  await ends(await api.call({ tool: 'scope.acquire_image', input: field }), 'completed')
  return { api, runOf, approve, ends }
}

test('refuses each run that is certain to outgrow the disk, with both sizes', async () => {
  const { api } = await open()
  const exposure = { tool: 'scope.acquire_image', input: field, path: 'width' }
  const line = { width: 'scope', line: { length: 10, step: 0.01 } }

  for (const request of [
    scanOf(30),
    { ...scanOf(30), queue: true },
    { workflow: 'scan', input: { ...scanOf(15).input, measure: sharpness } },
    { workflow: 'scan', input: { axes: along(30), measure: exposure } },
    { workflow: 'scan', input: { axes: along(1200), measure: line } },
    { workflow: 'survey', input: { imager: 'scope', field, sites: [{ x: 0, y: 0 }], times: 30 } },
    { workflow: 'monitor', input: { measure: sharpness, interval: '1s', count: 30 } },
  ]) {
    await expect(api.start(request), JSON.stringify(request)).rejects.toThrow(
      /needs at least 1.2 MB, and the disk of .* has 1 MB free/,
    )
  }
  expect((await api.overview()).runs).toHaveLength(1)
})

test('takes a run that only may outgrow the disk, and any where the disk gives no figures', async () => {
  const { api } = await open()
  const range = [0, 1]

  await api.start({
    workflow: 'monitor',
    input: { measure: sharpness, interval: '1s', count: 30, duration: '1s' },
  })
  await api.start({
    workflow: 'adaptive-scan',
    input: { parameter: 'scope.z', range, measure: sharpness, budget: 100 },
  })
  statfs.mockResolvedValue({ blocks: 0, bavail: 0, bsize: 0 })
  await api.start(scanOf(30))

  expect((await api.overview()).runs).toHaveLength(4)
})

test('a scan in the queue sends nothing if the room has gone by its turn', async () => {
  const { api, runOf, approve, ends } = await open()
  const scan = await api.start({ ...scanOf(10), queue: true })
  await api.queue.hold()
  expect(await approve(scan)).toContain(
    "Disk: about 400 kB of 1 MB free, going by the imager's last frame.",
  )

  leaveFree(3e5)
  await api.queue.start()
  await ends(scan, 'failed')
  expect((await runOf(scan.id)).error).toMatch(/at least 400 kB.* 300 kB free/)
  expect((await api.record({ run: scan.id })).calls).toEqual([])
})

test('nor does one that needs no approval', async () => {
  leaveFree(1e6)
  const instruments = { scope: { driver: 'simulated-microscope' } }
  const lab = await openLab({ keys: { instruments, approval: { '*': 'allow' } } })
  await lab.settled(await lab.api.start({ ...scanOf(1), queue: true }))
  await lab.api.start({ ...scanOf(2), queue: true })
  const scan = await lab.api.start({ ...scanOf(10), queue: true })

  leaveFree(3e5)
  expect((await lab.settled(scan)).error).toMatch(/at least 400 kB.* 300 kB free/)
  expect(lab.calls(scan)).toEqual([])
})

test('a branch needs room only for the frames that are still to come', async () => {
  const { api, approve, ends } = await open()
  const scan = await api.start(scanOf(4))
  await approve(scan)
  await ends(scan, 'completed')

  leaveFree(5e4)
  const { checkpoints } = await api.record({ run: scan.id })
  const branch = await api.resume({ run: scan.id, from: checkpoints[3].id })
  expect((await approve(branch)).at(-1)).toMatch(/^Disk: about 40 kB of 50 kB free/)
})

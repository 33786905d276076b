/** What several workflows make of the simulator's camera flaws, and of its exported files. */
import { readdirSync } from 'node:fs'
import { join } from 'node:path'
import sharp from 'sharp'
import { expect, test } from 'vitest'
import { seededRandom } from '../../../common/random.ts'
import { exportRun } from '../../../main/export/export-run.ts'
import { openLab } from '../../support/open-lab.ts'
import { mapped, spots, texture } from '../../support/scenes.ts'
import { scratchFolder } from '../../support/scratch.ts'

const field = { width: 9.6, height: 9.6, step: 0.1 }
const area = { x: [-11, 11], y: [-11, 11] }

async function saved({ width, height, values }) {
  const path = join(scratchFolder(), 'picture.png')
  const bytes = Uint8ClampedArray.from(values, (value) => 255 * value)
  await sharp(bytes, { raw: { width, height, channels: 1 } }).toFile(path)
  return path
}

async function openScope(keys, scene = texture(400, 2, seededRandom('sample'))) {
  const still = { travelMs: false, drift: false, backlash: false, focusShift: false }
  const scope = { driver: 'simulated-microscope', sample: await saved(scene), ...still, ...keys }
  const lab = await openLab({ keys: { instruments: { scope } } })

  async function resultOf(workflow, input) {
    const run = await lab.settled(await lab.approved(workflow, { imager: 'scope', ...input }))
    expect(run.error).toBeNull()
    return run.result
  }
  return { ...lab, resultOf }
}

test.each([
  [{ dust: true, vignetting: true, bayer: true }, /^$/],
  [
    { mounting: { flip: true } },
    /^6 of 12 overlaps matched.* is mirrored.* Run calibrate on scope/,
  ],
  [{ lag: 1 }, /of 12 overlaps matched.* scope lags by 1 frame/],
])('a mosaic by a camera with %j warns as %s', async (keys, expected) => {
  const lab = await openScope(keys)
  const { warning = '' } = await lab.resultOf('survey', { field, area, overlap: 0.3, stitch: true })

  expect(warning).toMatch(expected)
  expect(lab.store.measurements.first(`series = 'stitch'`).mark ?? '').toBe(warning)
})

test('a survey that tracks says that its camera lags, and records no drift', async () => {
  const lab = await openScope({ lag: 1 })
  const sites = [-2, 2].map((x) => ({ x, y: 0 }))
  await lab.resultOf('survey', { field, sites, times: 2, track: true })

  for (const { mark, values } of lab.store.measurements.where(`series = 'survey'`).slice(2)) {
    expect(mark).toContain('scope lags by 1 frame')
    expect(values).toContainEqual({ name: 'drift x', unit: 'um', value: 0 })
  }
})

test('roi-search does not take dust for a target that looks just like it', async () => {
  const lab = await openScope(
    { dust: 40 },
    mapped(spots(400, 0, 2, seededRandom('')), () => 0.8),
  )
  const { result } = await lab.call('scope.acquire_image', { x: 0, y: 0, ...field })
  const crop = { x: 0, y: 0, width: 4, height: 4 }
  const example = await lab.call('image.crop', { image: result.frame, crop })

  const found = await lab.resultOf('roi-search', {
    field,
    area: { x: [-4.8, 10], y: [-4.8, 4.8] },
    target: { image: example.result.frame },
    zoomOut: 1,
  })
  expect(found).toMatchObject({ found: false })
})

test("an exported TIFF's channel is the one that is named", async () => {
  const lab = await openScope({})
  const { result, run } = await lab.call('scope.acquire_image', { x: 0, y: 0, ...field })
  const folder = join(scratchFolder(), 'export')
  await exportRun(lab.database, run, folder)
  const image = join(
    folder,
    readdirSync(folder, { recursive: true }).find((name) => /\.tif/.test(name)),
  )
  const channel = 'transmission'
  const centred = { found: true, x: expect.closeTo(0, 1), y: expect.closeTo(0, 1) }

  const aside = { ...field, x: 2, y: -1 }
  expect(await lab.resultOf('track', { field: aside, reference: image, channel })).toMatchObject(
    centred,
  )
  expect(
    await lab.resultOf('roi-search', { field, area, target: { image }, channel }),
  ).toMatchObject(centred)
  for (const tool of ['image.inspect', 'image.sharpness']) {
    const meanOf = async (image) => (await lab.call(tool, { image, channel })).result.mean
    expect(await meanOf(image)).toBe(await meanOf(result.frame))
  }
})

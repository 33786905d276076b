import { expect, test } from 'vitest'
import { openBench } from './bench.ts'

/** As a stepper controller rounds: to 10 nm, a twentieth of a pixel. */
const rounded = { asSent: (mm) => Number(mm.toFixed(5)) }
const axes = { x: rounded, y: rounded }

test('calibrate measures a camera of unknown scale, and track then finds a drifted field', async () => {
  const lab = await openBench({ optical: {}, axes, mounting: { rotation: 30, flip: true } })

  const field = { width: 0.03, height: 0.02 }
  const calibration = await lab.run('calibrate', { imager: 'optical', field })
  expect(calibration.result).toMatchObject({ outcome: 'calibrated', unit: 'mm', flipped: true })
  expect(calibration.result.pixelSize.x).toBeCloseTo(0.0002, 5)
  expect(calibration.result.rotation).toBeCloseTo(30, 0)

  const reference = await lab.acquire()
  expect(reference.result.field.width).toBeCloseTo(0.032, 3)
  expect((await lab.acquire({ x: 0.09 })).error).toContain("the field's edge at 0.10")

  lab.bench.optics.offset = { x: 5, y: -3 }
  const { result } = await lab.run('track', {
    imager: 'optical',
    reference: reference.result.frame,
  })
  expect(result.found).toBe(true)
  expect(Math.hypot(lab.bench.values.x - 0.005, lab.bench.values.y + 0.003)).toBeLessThan(0.0002)
})

test('autofocus finds the focus at a place that the stage rounds', async () => {
  const lab = await openBench({ axes })
  lab.bench.optics.bestFocus = () => 4
  await lab.acquire()

  const field = { x: 0.0012345, y: 0 }
  const input = { imager: 'optical', field, parameter: 'stage.z', range: [-0.015, 0.015] }
  const { result, error } = await lab.run('autofocus', input)

  expect(error).toBeNull()
  expect(result.outcome).toBe('focused')
  expect(Math.abs(lab.bench.values.z - 0.004)).toBeLessThan(0.0005)
})

test('scan moves each axis once a point', async () => {
  const lab = await openBench({ axes })
  const scanned = [{ parameter: 'stage.x', from: 0.01, to: 0.02, points: 4 }]

  const { result } = await lab.run('scan', { axes: scanned, imager: 'optical' })

  expect(result).toMatchObject({ points: 4 })
  expect(lab.bench.ledger).toEqual(
    [0.01, 0.01333, 0.01667, 0.02].flatMap((x) => [`x=${x}`, 'expose']),
  )
})

test('a workflow that plans by the field is refused while its size is unknown', async () => {
  const { api, bench } = await openBench()

  const starting = api.start({ workflow: 'calibrate', input: { imager: 'optical' } })

  await expect(starting).rejects.toThrow('how much it sees is not known yet')
  expect(bench.ledger).toEqual([])
})

/** The upper half of each picture, as after a change of the camera's region. */
function upperHalf({ width, height, channels, ...rest }) {
  const half = ({ name, pixels }) => ({ name, pixels: pixels.slice(0, width * (height / 2)) })
  return { ...rest, width, height: height / 2, channels: channels.map(half) }
}

test.each([
  [true, null],
  [false, expect.stringContaining('Run calibrate again')],
])('a calibrated camera that is then cropped leaves no gaps (own scale: %s)', async (...given) => {
  const [hasScale, error] = given
  const lab = await openBench({ optical: {}, axes, hasScale })
  await lab.acquire()
  await lab.run('calibrate', { imager: 'optical', field: { width: 0.03, height: 0.02 } })

  lab.bench.on.picture = upperHalf
  await lab.acquire()
  const area = { x: [-0.01, 0.01], y: [-0.02, 0.02] }
  expect((await lab.run('survey', { imager: 'optical', area })).error).toEqual(error)
})

import { readFileSync } from 'node:fs'
import { expect, onTestFinished, test, vi } from 'vitest'
import { parse } from 'yaml'
import { centrePixelOf, pixelToStage } from '../../../common/frames/geometry.ts'
import { grblBoard } from '../../support/grbl-board.ts'
import { openLab } from '../../support/open-lab.ts'
import { peer } from '../../support/peers.ts'

const FOLDER = new URL('../../../resources/labs/optical-microscope/', import.meta.url)
const example = (name) => parse(readFileSync(new URL(name, FOLDER), 'utf8'))

test('the optical microscope homes, and scans with a GRBL board and ffmpeg', async (context) => {
  peer(context, 'ffmpeg')
  const board = await grblBoard(context)
  vi.stubEnv('STAGE_PORT', board.path)
  vi.stubEnv('CAMERA_FORMAT', 'lavfi')
  vi.stubEnv('CAMERA', 'testsrc')
  onTestFinished(() => vi.unstubAllEnvs())
  const lab = await openLab({ keys: example('lab.yaml') })

  expect((await lab.call('scope.acquire_image', {})).error).toContain('Home it first')
  expect((await lab.call('stage.home', {})).error).toBeNull()
  expect((await lab.call('stage.set', { x: -10, y: -10, z: -3 })).error).toBeNull()
  const run = await lab.settled(await lab.approved('scan', example('scan.yaml')))

  expect(run).toMatchObject({ error: null, result: { points: 6 } })
  const frames = lab.calls(run).flatMap((call) => call.frames.map((id) => lab.store.frames.get(id)))
  const centres = frames.map((frame) => pixelToStage(frame.geometry, centrePixelOf(frame)))
  expect(centres.map(({ x, y }) => `${x.toFixed(3)}, ${y.toFixed(3)}`)).toEqual([
    '-10.000, -10.000',
    '-9.800, -10.000',
    '-9.600, -10.000',
    '-9.600, -9.800',
    '-9.800, -9.800',
    '-10.000, -9.800',
  ])
  expect(frames[0].geometry).toMatchObject({ unit: 'mm', perColumn: { x: 0.00075, y: 0 } })
  expect(board.position).toEqual({ x: -10, y: -10, z: -3 })
})

import { existsSync, readFileSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { expect, onTestFinished, test, vi } from 'vitest'
import { parseLab } from '../../../main/lab/file/read-lab.ts'
import { workbench } from '../../main/cli/workbench.ts'
import { needsPosix } from '../../support/child-process.ts'
import { openLab } from '../../support/open-lab.ts'
import { peer } from '../../support/peers.ts'
import { scratchFolder } from '../../support/scratch.ts'
import { picture } from './pictures.ts'

async function openCamera(cam, others = {}) {
  const instruments = { cam: { driver: 'command-camera', ...cam }, ...others }
  const lab = await openLab({ keys: { instruments } })
  return { ...lab, acquire: () => lab.call('cam.acquire_image', {}) }
}

/** A camera that is a script. It has `file` to save to, `good` to copy and `notes` to write. */
async function openScript(script, { args = [], ...options } = {}, others = {}) {
  const [good, notes] = ['good.png', 'notes'].map((name) => join(scratchFolder(), name))
  writeFileSync(good, await picture(10))

  const start = 'const [, file, good, notes, ...rest] = process.argv;'
  const all = ['-e', start + script, '{file}', good, notes, ...args]
  const lab = await openCamera({ command: process.execPath, args: all, ...options }, others)
  return { ...lab, notes: () => JSON.parse(readFileSync(notes, 'utf8')) }
}

/** Starts a child, and both then hang, deaf to SIGTERM. */
const HANG = `
  const hang = 'process.on("SIGTERM", () => {}); setInterval(() => {}, 1000); console.log()'
  const child = child_process.spawn(process.execPath, ['-e', hang])
  child.stdout.once('data', () => fs.writeFileSync(notes, JSON.stringify([process.pid, child.pid])))
  eval(hang)`

/** An orphan that has ended stays listed until it is reaped, which a container may never do. */
function isRunning(pid) {
  try {
    process.kill(pid, 0)
    return process.platform !== 'linux' || !/\) Z /.test(readFileSync(`/proc/${pid}/stat`, 'utf8'))
  } catch {
    return false
  }
}

test.for([
  ['png', 'rgb24', 3, 'uint8'],
  ['jpg', 'yuvj420p', 3, 'uint8'],
  ['tif', 'gray16le', 1, 'uint16'],
])('takes a %s from ffmpeg, with no input', async ([format, pixels, channels, dtype], context) => {
  const source = ['-f', 'lavfi', '-i', 'testsrc=size=320x200']
  const args = [...source, '-frames:v', 1, '-pix_fmt', pixels, '{file}']
  const { acquire, store } = await openCamera({ command: peer(context, 'ffmpeg'), args, format })

  const { result, error } = await acquire()

  expect(error).toBeNull()
  expect(result.channels).toHaveLength(channels)
  expect(store.frames.get(result.frame)).toMatchObject({ width: 320, height: 200, dtype })
})

test("quotes ffmpeg's complaint", async (context) => {
  const args = ['-f', 'lavfi', '-i', 'nosuchsource', '{file}']
  const { acquire } = await openCamera({ command: peer(context, 'ffmpeg'), args })

  expect((await acquire()).error).toMatch(/ffmpeg ended with code \d+\. It said:.*No such filter/s)
})

test('passes arguments as they are, and its own variables but none of our keys', async () => {
  vi.stubEnv('OPENAI_API_KEY', 'sk-not-for-cameras')
  onTestFinished(() => vi.unstubAllEnvs())
  const script = `fs.copyFileSync(good, file)
    fs.writeFileSync(notes, JSON.stringify({ file, rest, env: process.env }))`
  const args = ['a b; $HOME "c" *', 'out={file}']
  const { acquire, notes } = await openScript(script, { args, env: { GAIN: 2 } })

  expect((await acquire()).status).toBe('completed')

  const { file, rest, env } = notes()
  expect(rest).toEqual(['a b; $HOME "c" *', `out=${file}`])
  expect(env).toMatchObject({ GAIN: '2', PATH: process.env.PATH })
  expect(env).not.toHaveProperty('OPENAI_API_KEY')
  expect(existsSync(dirname(file))).toBe(false)
})

test.each([
  ['', 'ended without saving a picture'],
  ['fs.writeFileSync(file, "BM")', 'saved a bad picture: this is not a TIFF'],
  ['fs.copyFileSync(good, file); process.exit(3)', 'ended with code 3'],
])('fails after `%s`', async (script, reason) => {
  const { acquire, outcomes } = await openScript(script)

  const run = await acquire()

  expect(outcomes(run)).toEqual(['failed'])
  expect(run.error).toContain(reason)
})

test('keeps passwords out of the error', async () => {
  const script = 'console.error("no", rest[0], process.env.CODE); process.exit(1)'
  const options = { args: ['rtsp://me:hunter2@cam/live?key=hunter2'], env: { CODE: 'hunter3' } }
  const { acquire } = await openScript(script, options)

  expect((await acquire()).error).toMatch(/It said:\nno rtsp:\/\/cam\/live \[hidden\]$/)
})

test('ends the program and its children at Stop', async () => {
  const { api, notes, settled, outcomes } = await openScript(HANG)
  const run = await api.call({ tool: 'cam.acquire_image', input: {} })
  await expect.poll(() => notes().filter(isRunning)).toHaveLength(2)

  await api.stop()
  await settled(run)

  expect(outcomes(run)).toEqual(['stopped'])
  await expect.poll(() => notes().filter(isRunning)).toEqual([])
})

test('ends the program and its children if Fiducial is killed', async (context) => {
  needsPosix(context)
  const file = join(scratchFolder(), 'notes')
  const args = ['-e', `const notes = process.argv[1];${HANG}`, file, '{file}']
  const instruments = { cam: { driver: 'command-camera', command: process.execPath, args } }
  const running = () => JSON.parse(readFileSync(file, 'utf8')).filter(isRunning)

  const { child } = workbench({ instruments }).start(['call', 'cam.acquire_image'])
  await expect.poll(running).toHaveLength(2)
  child.kill('SIGKILL')

  await expect.poll(running).toEqual([])
})

test('ends a program that overruns, and leaves the picture in doubt', async () => {
  const { acquire, calls } = await openScript(HANG, { timeoutMs: 500 })

  const [call] = calls(await acquire())

  expect(call.status).toBe('in-doubt')
  expect(call.reason).toContain('did not finish within 0.5 s')
})

test('serves autofocus with no stage, and no field', async () => {
  const lab = await openScript('fs.copyFileSync(good, file)', {}, { rig: { driver: 'rig' } })
  const focus = { imager: 'cam', parameter: 'rig.z', range: [-5, 5], budget: 5 }

  const { error, result } = await lab.settled(await lab.approved('autofocus', focus))

  expect(error).toBeNull()
  expect(result.outcome).toBe('no-focus')
})

test('is offline while its program is missing', async () => {
  const { acquire } = await openCamera({ command: './no-such-grabber', args: ['{file}'] })
  expect((await acquire()).error).toMatch(/cam is offline: There is no program ".*no-such-grabber"/)
})

test.each([
  ['[-o, out.png]', 'One argument must hold "{file}"'],
  ['[-o, {file}]', 'Put this in quotes'],
])('refuses the arguments %s', async (args, message) => {
  const text = `instruments: { cam: { driver: command-camera, command: grab, args: ${args} } }`
  await expect(parseLab(text)).rejects.toThrow(message)
})

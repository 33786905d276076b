import { spawnSync } from 'node:child_process'
import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { scratchFolder } from '../../support/scratch.ts'

const moduleUrl = (name) => new URL(`../../../common/frames/${name}`, import.meta.url).href

const SCRIPT = `
  import { renderPreview } from '${moduleUrl('preview.ts')}'
  import { inspectImage } from '${moduleUrl('read-image.ts')}'

  const channels = [{ name: 'a', pixels: Uint8Array.of(1, 2, 3, 4) }]
  const frame = { width: 2, height: 2, geometry: null, dtype: 'uint8', channels }
  const previews = await Promise.all([renderPreview(frame), renderPreview(frame)])
  const { max } = await inspectImage(previews[1].bytes)
  const native = process.report.getReport().sharedObjects.filter((path) => /libvips/.test(path))
  console.log(JSON.stringify({ max, native }))
`

test('works in workers beside the GLib that Electron loads on Linux', (context) => {
  const env = { ...process.env, LD_PRELOAD: 'libgobject-2.0.so.0', FIDUCIAL_SHARP: 'wasm' }
  const canPreload = process.platform === 'linux' && spawnSync('true', { env }).stderr.length === 0
  context.skip(!canPreload, 'needs Linux with libgobject')

  const script = join(scratchFolder(), 'preview.mjs')
  writeFileSync(script, SCRIPT)
  const run = spawnSync(process.execPath, [script], { env, encoding: 'utf8', timeout: 50_000 })

  expect(run.stderr).not.toContain('GLib')
  expect(run.status, run.stderr).toBe(0)
  expect(JSON.parse(run.stdout)).toEqual({ max: 255, native: [] })
})

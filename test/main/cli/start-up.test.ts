import { readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { pathToFileURL } from 'node:url'
import { expect, test } from 'vitest'
import { workbench } from './workbench.ts'

const LIST_LOADED = `
  import { registerHooks } from 'node:module'
  registerHooks({ load: (url, context, next) => (console.error(url), next(url, context)) })`

const UNUSED = new RegExp(
  [
    'node_modules/(openai|@anthropic-ai|@modelcontextprotocol|@a2a-js|@opentelemetry)/',
    'node_modules/(sharp|geotiff|h5wasm|serialport|modbus-serial|mathjs|unpdf|@echogarden)/',
    'instruments/(epics|http|serial/grbl|serial/modbus)/',
    'main/export/(writers|traces/(sender|span|otlp))',
  ].join('|'),
)

/** The bundler heads each module of a chunk with its path. */
function sourcesIn(url) {
  if (!url.includes('/dist/engine/')) return [url]
  return readFileSync(new URL(url), 'utf8').match(/(?<=^\/\/ )\S+\.m?[jt]s$/gm) ?? []
}

test('starts without the drivers, providers and file formats that the lab has no use for', async () => {
  const { fiducial, folder, env } = workbench()
  const hook = join(folder, 'list-loaded.mjs')
  writeFileSync(hook, LIST_LOADED)
  env.NODE_OPTIONS = `--import=${pathToFileURL(hook)}`

  const { stderr } = await fiducial('call', 'scope.read')
  const sources = stderr.match(/^file:.*/gm).flatMap(sourcesIn)

  expect(sources).toContain('instruments/simulated/microscope.ts')
  expect(sources.filter((source) => UNUSED.test(source))).toEqual([])
})

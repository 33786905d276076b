import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, onTestFinished, test, vi } from 'vitest'
import { parseLab } from '../../../../main/lab/file/read-lab.ts'
import { openLab, sweep } from '../../../support/open-lab.ts'
import { scratchFolder } from '../../../support/scratch.ts'
import { workbench } from '../../cli/workbench.ts'
import { otlpDecoder, startCollector } from './collector.ts'
import { tracedChat } from './traced-lab.ts'

const KEY = 'sk-collector-0123456789'

function warnings() {
  const warn = vi.spyOn(console, 'warn').mockImplementation(() => {})
  onTestFinished(() => warn.mockRestore())
  return () => warn.mock.calls.flat()
}

/** The texts of the console's banner, as they come. */
function banners({ engine }, follower = 'program') {
  const texts = []
  void (async () => {
    for await (const event of engine.events(0, follower)) {
      if (event.topic === 'traces') texts.push(event.text)
    }
  })()
  return texts
}

/** A module whose recorder calls `record`. */
function recorderModule(record) {
  const file = join(scratchFolder(), 'recorder.mjs')
  writeFileSync(file, `export default { name: 'mine', record: (...args) => recordSpans(...args) }`)
  vi.stubGlobal('recordSpans', record)
  onTestFinished(() => vi.unstubAllGlobals())
  return file
}

test("a collector gets the file's spans as OTLP, and only it gets the key", async (context) => {
  const decode = otlpDecoder(context)
  vi.stubEnv('OTEL_RESOURCE_ATTRIBUTES', 'beamline=B7')
  onTestFinished(() => vi.unstubAllEnvs())

  const collector = await startCollector()
  const otlp = { url: `${collector.url}/otel/`, headers: { 'x-team': KEY } }
  const lab = await tracedChat({ otlp, content: true })
  const recordedLab = JSON.stringify(lab.store.lab(1))

  const expected = (await lab.spans()).map(({ kind, error, ...span }) => ({
    ...span,
    kind: kind === 'model' ? 'SPAN_KIND_CLIENT' : 'SPAN_KIND_INTERNAL',
    status: error ? 'STATUS_CODE_ERROR' : 'STATUS_CODE_UNSET',
    resource: expect.objectContaining({ 'service.name': 'fiducial', beamline: 'B7' }),
  }))
  const byId = (spans) => spans.toSorted((a, b) => a.spanId.localeCompare(b.spanId))

  expect(byId(decode(collector.requests))).toEqual(byId(expected))
  expect(collector.requests[0]).toMatchObject({
    path: '/otel/v1/traces',
    headers: { 'x-team': KEY, 'content-type': 'application/x-protobuf' },
  })
  expect(recordedLab + JSON.stringify(expected)).not.toContain(KEY)
})

test('a command leaves a hanging collector, says so once, and the next one delivers', async () => {
  const collector = await startCollector()
  const { fiducial } = workbench({ traces: { otlp: { url: collector.url } } })

  collector.answer = null
  const hung = await fiducial('call', 'scope.read')
  expect(hung.code).toBe(0)
  expect(hung.stderr.split(`Traces are not reaching ${collector.url}`)).toHaveLength(2)

  collector.answer = [200]
  collector.requests.length = 0
  expect((await fiducial('call', 'scope.read')).stderr).not.toContain('Traces')

  const sent = collector.requests.map(({ body }) => body).join()
  expect(sent.match(/invoke_workflow call/g)).toHaveLength(2)
})

test('a batch that is turned down is reported without the key, and is not sent again', async () => {
  const told = warnings()
  const collector = await startCollector()
  const otlp = { url: collector.url, headers: { 'x-team': KEY } }
  const lab = await openLab({ keys: { traces: { otlp } } })

  collector.answer = [401, `Unknown team ${KEY}`]
  await lab.call('rig.read', {})
  await expect.poll(() => collector.requests.at(-1)?.body.includes('invoke_workflow')).toBe(true)
  await lab.engine.close()

  const sent = collector.requests.map(({ body }) => body).join()
  expect(sent.match(/invoke_workflow call/g)).toHaveLength(1)
  expect(told()).toEqual([expect.stringContaining('It answered 401 Unknown team [hidden].')])
})

test('a recorder that throws is reported once, and gets everything when it works again', async () => {
  const told = warnings()
  const spans = []
  let tries = 0
  const file = recorderModule((batch) => {
    if (++tries <= 2) throw new Error('The \u001b[2Jshare is not mounted')
    spans.push(...batch)
  })
  const lab = await openLab({ keys: { traces: { recorders: [file] } } })
  const shown = banners(lab)
  const watched = banners(lab, 'watcher')

  expect(await lab.call('rig.read', {})).toMatchObject({ status: 'completed' })
  await expect.poll(() => shown).toEqual([expect.stringContaining('share is not mounted'), ''])

  expect(watched).toEqual([])
  expect(spans.map(({ kind }) => kind)).toEqual(['tool', 'run'])
  expect(told()).toEqual([expect.stringMatching(/^Traces are not reaching mine: [ -~]+$/)])
})

test('a recorder that hangs holds one batch, and neither a run nor the closing', async () => {
  const told = warnings()
  const signals = []
  const file = recorderModule((_spans, { signal }) => new Promise(() => signals.push(signal)))
  const lab = await openLab({ keys: { traces: { recorders: [file] } } })

  await lab.call('rig.read', {})
  await expect.poll(() => signals.length).toBe(1)
  const scan = await lab.settled(await lab.approved('scan', sweep(5)))
  await lab.engine.close()

  expect(scan.status).toBe('completed')
  expect(signals.map(({ aborted }) => aborted)).toEqual([true])
  expect(told()).toHaveLength(1)
})

test.each([
  ['traces: { content: true }', 'Say where traces go'],
  ['traces: { otpl: { url: "http://127.0.0.1" } }', 'otlp'],
  ['traces: { otlp: { url: "localhost:4318" } }', 'url'],
  ['traces: { otlp: { url: "http://me:pw@127.0.0.1" } }', 'no user or password'],
  ['traces: { otlp: { url: "http://127.0.0.1", headers: { a: "b\\nc" } } }', 'one line'],
  ['traces: { recorders: [./missing.ts] }', 'There is no file'],
])('refuses %s', async (text, problem) => {
  await expect(parseLab(text)).rejects.toThrow(problem)
})

import { mkdirSync, renameSync, rmSync, truncateSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { LLMock } from '@copilotkit/aimock'
import * as fc from 'fast-check'
import { expect, onTestFinished, test } from 'vitest'
import { piecesOfMarkdown } from '../../../../main/assistant/knowledge/documents/passages.ts'
import { openLab, resultsIn } from '../../../support/open-lab.ts'
import { pdfOf } from '../../../support/pdf.ts'
import { scratchFolder } from '../../../support/scratch.ts'
import { embeddingsBy, jsonService } from './services.ts'

const STAGE =
  '# Stage\n\nIt has three axes.\n\n## Homing\n\n```\n# lower it\n```\nRemove the holder first.\n'

function folderOf(files) {
  const folder = join(scratchFolder(), 'manuals')
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true })
    writeFileSync(join(folder, name), content)
  }
  return folder
}

const search = async (lab, query) => (await lab.call('documents.search', { query })).result
const cited = async (lab, query) => (await search(lab, query)).hits.map(({ cite }) => cite)

test('a lab without documents has no tool for them', async () => {
  const { tools } = await (await openLab()).api.lab()
  expect(tools.map(({ name }) => name)).not.toContain('documents.search')
})

test("a file in a run's workspace never passes for a manual", async () => {
  const folder = folderOf({ 'pump.txt': 'Change the oil yearly.' })
  const lab = await openLab({ keys: { documents: [folder] }, database: join(folder, 'monday.db') })
  const written = await lab.call('workspace.write_file', { path: 'oil.txt', text: 'Keep the oil.' })

  expect(written.status).toBe('completed')
  expect(await cited(lab, 'oil')).toEqual([expect.stringContaining('pump.txt')])
})

test('passages carry their file and place, and what is skipped is reported', async () => {
  const folder = folderOf({
    'vendor/Detector.PDF': pdfOf([['Contents'], [], ['Cool the sensor to -20 C before biasing.']]),
    'stage.md': `\uFEFF${STAGE.replaceAll('\n', '\r\n')}`,
    'pump.txt': '\n\nChange the oil yearly.',
    'scan.pdf': pdfOf([[], []]),
    'broken.pdf': 'Not a PDF',
    'latin.txt': Buffer.from('5 µm', 'latin1'),
    'huge.txt': '',
    'report.docx': '',
    'photo.png': '',
  })
  truncateSync(join(folder, 'huge.txt'), 11 * 2 ** 20)

  const asking = { name: 'documents_search', arguments: { query: 'How cold must the sensor be?' } }
  const replies = [{ calls: [asking] }, { text: 'At -20 C.' }]
  const lab = await openLab({ keys: { documents: [folder] }, replies })
  await lab.settled(await lab.chat())

  expect(resultsIn(lab.model.requests[1])[0]).toContain('manuals/vendor/Detector.PDF, page 3')
  expect((await search(lab, 'holder')).hits).toMatchObject([
    { file: 'manuals/stage.md', heading: 'Homing', line: 5 },
  ])
  expect(await cited(lab, 'oil')).toEqual(['manuals/pump.txt, line 3'])

  expect(await search(lab, 'weather in Paris')).toEqual({
    hits: [],
    warnings: [
      'manuals/report.docx is skipped: Save it as PDF or text.',
      'manuals/broken.pdf is skipped: Invalid PDF structure.',
      'manuals/huge.txt is skipped: It is over the limit of 10 MB.',
      "manuals/latin.txt is skipped: This isn't UTF-8 text. Save it as UTF-8.",
      'manuals/scan.pdf is skipped: It holds no text. If it is a scan, run it through OCR.',
    ],
  })
})

test('only what has changed is read again, and a folder that is away keeps its index', async () => {
  const folder = folderOf({ 'lamp.txt': 'The lamp lasts.', 'pump.txt': 'Oil', 'valve.txt': 'Seal' })
  const service = await jsonService((body) => embeddingsBy([/lamp|light/], body))
  const embeddings = { baseUrl: service.baseUrl, model: 'small' }

  const first = await openLab({ keys: { documents: [folder], embeddings } })
  expect(await cited(first, 'light')).toEqual(['manuals/lamp.txt, line 1'])

  writeFileSync(join(folder, 'pump.txt'), 'Grease')
  rmSync(join(folder, 'valve.txt'))
  const lab = await first.reopen()
  expect(await cited(lab, 'oil seal')).toEqual([])
  expect(await cited(lab, 'grease')).toEqual(['manuals/pump.txt, line 1'])

  const embedded = service.requests.flatMap(({ body }) => body.input)
  expect(embedded.filter((text) => text === 'The lamp lasts.')).toHaveLength(1)

  renameSync(folder, `${folder}-away`)
  expect(await search(lab, 'grease')).toMatchObject({
    hits: [{ text: 'Grease' }],
    warnings: [expect.stringContaining('There is nothing at')],
  })
})

test('a file that was being read when Fiducial closed is read next time', async () => {
  const folder = folderOf({ 'stage.pdf': pdfOf([['Backlash']]) })
  const first = await openLab({ keys: { documents: [folder] } })
  const { library } = first.engine.knowledge

  await expect.poll(async () => (await library.status(0)).waiting, { interval: 0 }).toBe(1)
  expect(await cited(await first.reopen(), 'backlash')).toEqual(['manuals/stage.pdf, page 1'])
})

test("a reranker orders the folders' and a retriever's passages, and either may fail", async () => {
  const mock = new LLMock({ host: '127.0.0.1', port: 0 })
  mock.onRerank('heater', [
    { index: 1, relevance_score: 0.9 },
    { index: 0, relevance_score: 0.1 },
  ])
  const reranker = { baseUrl: `${await mock.start()}/v2`, model: 'rerank-v3.5' }
  onTestFinished(() => mock.stop())

  const folder = folderOf({
    'oven.txt': 'The heater takes 24 V.',
    'log.mjs': `export default { name: 'log', search: () => [{ text: 'It overshoots', file: 'log' }] }`,
    'bad.mjs': `export default { name: 'wiki', search: () => [{ text: 'No file' }] }`,
  })
  const log = join(folder, 'log.mjs')
  const lab = await openLab({ keys: { documents: [folder], retrievers: [log], reranker } })
  const [manual, logbook] = ['manuals/oven.txt, line 1', 'log']
  expect(await cited(lab, 'heater')).toEqual([logbook, manual])

  const down = await jsonService(() => ({ status: 503 }))
  const keys = {
    documents: [folder],
    retrievers: [log, join(folder, 'bad.mjs')],
    reranker: { ...reranker, baseUrl: down.baseUrl },
  }
  expect(await search(await lab.reopen({ keys }), 'heater')).toMatchObject({
    hits: [{ cite: manual }, { cite: logbook }],
    warnings: [
      expect.stringMatching(/^wiki could not.*file/s),
      expect.stringMatching(/^Not reranked/),
    ],
  })
  expect(down.requests[0].body).toEqual({
    model: 'rerank-v3.5',
    query: 'heater',
    documents: ['The heater takes 24 V.', 'It overshoots'],
    top_n: 2,
  })
})

test('passages are short, and lose no text', () => {
  const part = fc.constantFrom(
    'word ',
    '\n',
    '\n\n',
    '# ',
    '```',
    'é'.repeat(900),
    'a b '.repeat(300),
  )
  const squeezed = (text) => text.replace(/\s/g, '')

  const holds = (parts) => {
    const texts = piecesOfMarkdown(parts.join('')).map(({ text }) => text)
    expect(squeezed(texts.join(''))).toBe(squeezed(parts.join('')))
    expect(texts.filter(({ length }) => length > 1400)).toEqual([])
  }
  fc.assert(fc.property(fc.array(part, { maxLength: 30, size: 'max' }), holds), { seed: 1 })
})

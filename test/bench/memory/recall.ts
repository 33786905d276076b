import { once } from 'node:events'
import { createServer } from 'node:http'
import { join } from 'node:path'
import { monitorEventLoopDelay } from 'node:perf_hooks'
import { Memory } from '../../../main/assistant/knowledge/memory/memory.ts'
import { NoteIndex } from '../../../main/assistant/knowledge/memory/note-index.ts'
import { median, ms } from '../report.ts'
import { scratchFolder } from '../scratch.ts'
import { noteOf } from './notes.ts'

const NOTES = 50_000
const QUESTIONS = 40
const DIMENSIONS = 768

let seed = 1

function random() {
  seed = (seed * 48_271) % 2_147_483_647
  return seed / 2_147_483_647
}

export default async function* recall() {
  const file = join(scratchFolder(), 'notebook.sqlite')
  const notes = Array.from({ length: NOTES }, (_, index) => noteOf(4096 + index, random))
  const asked = notes.filter((_, index) => index % (NOTES / QUESTIONS) === 0)
  new Filler(file, 'lab').fill(notes)

  const byWords = new Memory(file, 'lab')
  const named = await timeRecall(byWords, asked, 'byName')
  yield row('Recall among 50,000 notes', named)
  yield row('With common words only', await timeRecall(byWords, asked, 'byCommonWords'))
  yield {
    name: 'The note asked about comes first',
    figure: `${named.firsts} of ${QUESTIONS}`,
    target: 'all',
    met: named.firsts === QUESTIONS,
  }
  await byWords.close()

  const server = await instantEmbeddings()
  const baseUrl = `http://127.0.0.1:${server.address().port}`
  const byMeaning = new Memory(file, 'lab', { baseUrl, model: 'random', minSimilarity: 0.1 })
  const embedded = await timeRecall(byMeaning, asked, 'byName')
  yield row(`With ${DIMENSIONS}-value embeddings too`, embedded, 200)
  yield row("Longest stall of the engine's thread", { ms: embedded.stallMs })
  await byMeaning.close()
  server.close()
}

/** Enters the notes in one commit, with a vector each. */
class Filler extends NoteIndex {
  fill(notes) {
    const insert = this.sqlite.prepare(
      'INSERT INTO notes (id, namespace, text, at) VALUES (?, ?, ?, 0)',
    )

    this.commit(() => {
      for (const [index, { text }] of notes.entries()) {
        insert.run(index + 1, this.scope, text)
        this.enter(index + 1, text)
        this.keepVectors('random', [{ id: index + 1, text, vector: unitVector() }])
      }
    })
    this.close()
  }
}

/** The first recall, which starts the thread and loads any vectors, is not timed. */
async function timeRecall(memory, notes, kind) {
  const { signal } = new AbortController()
  await memory.recall('shutter', 5, signal)

  const stalls = monitorEventLoopDelay({ resolution: 1 })
  const times = []
  let firsts = 0

  const cpuBefore = process.cpuUsage()
  stalls.enable()
  for (const note of notes) {
    const began = performance.now()
    const found = await memory.recall(note[kind], 5, signal)
    times.push(performance.now() - began)

    if (found.warning || found.notes.length === 0) throw new Error(found.warning ?? 'Nothing found')
    if (found.notes[0].text === note.text) firsts++
  }
  stalls.disable()

  const { user, system } = process.cpuUsage(cpuBefore)
  const cpuMs = (user + system) / 1000 / notes.length
  return { ms: median(times), cpuMs, firsts, stallMs: stalls.max / 1e6 }
}

function unitVector() {
  const vector = new Float32Array(DIMENSIONS)
  for (let index = 0; index < DIMENSIONS; index++) {
    vector[index] = (random() < 0.5 ? -1 : 1) / Math.sqrt(DIMENSIONS)
  }
  return vector
}

async function instantEmbeddings() {
  const server = createServer((request, response) => {
    request.resume()
    response.end(JSON.stringify({ data: [{ embedding: [...unitVector()] }] }))
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')
  return server
}

function row(name, timing, most = 50) {
  const peer = timing.cpuMs && `(${ms(timing.cpuMs)} of processor)`
  return { name, figure: ms(timing.ms), peer, target: `${most} ms`, met: timing.ms < most }
}

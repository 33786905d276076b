/** `image.objects` beside a watershed of scikit-image's, on fields with a known truth and real images. */
import { spawn } from 'node:child_process'
import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { createInterface } from 'node:readline'
import { readImage } from '../../common/frames/read-image.ts'
import { findObjects, widestIn } from '../../main/analysis/objects/find-objects.ts'
import { BLANKS, FIELDS, objectField, score } from '../support/object-fields.ts'
import { bridgePython } from './peers/install.ts'
import { median, ms, noPython } from './report.ts'

/** Nothing in the method was chosen by these, or by their seeds. */
const HELD_OUT = {
  yeast: {
    diameter: [8, 13],
    aspect: [1, 1.3],
    count: 300,
    touching: 0.6,
    spacing: 0.95,
    profile: 'dome',
    vignetting: 0.4,
  },
  beads: {
    diameter: [5, 5],
    profile: 'spot',
    count: 400,
    touching: 0.2,
    spacing: 1.6,
    height: [80, 800],
    swell: 300,
  },
  bacteria: {
    diameter: [5, 6],
    aspect: [2, 4],
    count: 150,
    spacing: 1,
    texture: 0.1,
    gradient: 400,
  },
  'nuclei, 8 bits': {
    diameter: [22, 34],
    aspect: [1, 1.4],
    count: 60,
    touching: 0.4,
    spacing: 0.9,
    texture: 0.15,
    height: [40, 160],
    ground: 15,
    gain: 0.2,
    readNoise: 1,
    Pixels: Uint8Array,
  },
  'large cells': {
    side: 768,
    diameter: [60, 100],
    aspect: [1, 1.5],
    count: 20,
    touching: 0.5,
    spacing: 0.9,
    texture: 0.1,
    specks: 0.5,
    swell: 400,
  },
  'few photons': {
    diameter: [10, 18],
    count: 80,
    ground: 3,
    height: [6, 12],
    readNoise: 1,
    vignetting: 0.3,
    hotPixels: 0.0005,
  },
}

const SEEDS = [101, 102, 103]

/** With the diameters that the peer is told, and whether the objects are dark. */
const SAMPLES = [
  ['fluo-nuclei.tif', [8, 20], false],
  ['phase-cell.png', [100, 130], false],
  ['sem-axons.png', [12, 90], true],
  ['ihc-colon.png', [8, 24], true],
]

const NO_TARGET = { target: 'none', met: true }

export default async function* objects() {
  const python = bridgePython()
  if (!python) return yield noPython('Objects')

  const peer = startPeer(python)
  for (const [name, keys] of Object.entries(FIELDS)) yield await compare(peer, name, keys)
  for (const [name, keys] of Object.entries(HELD_OUT))
    yield await compare(peer, `Held out: ${name}`, keys)
  yield await blanks(peer)
  yield* samples(peer)
  yield await speed(peer)
  peer.close()
}

function find(image, isDark = false) {
  return findObjects(image.pixels, image, { isDark, widest: widestIn(image) })
}

/** The share that is wrong, as missed and spurious over the truth, and the median error. */
async function compare(peer, name, keys) {
  const [ours, theirs] = [[], []]
  for (const seed of SEEDS) {
    const field = objectField(keys, seed)
    ours.push(score(field.truth, find(field)))
    theirs.push(score(field.truth, (await peer.find(field, field.diameter)).found))
  }

  const total = (scores, key) => scores.reduce((sum, each) => sum + each[key], 0)
  const wrong = (scores) => {
    return (
      (total(scores, 'missed') + total(scores, 'spurious')) /
      (total(scores, 'matched') + total(scores, 'missed'))
    )
  }
  const text = (scores) => {
    const errors = scores.flatMap((each) => each.errors)
    return `${(100 * wrong(scores)).toFixed(1)}% / ${errors.length ? median(errors).toFixed(2) : '-'} px`
  }
  const met = wrong(ours) <= wrong(theirs) + 0.02
  return { name, figure: text(ours), peer: text(theirs), target: 'at most 2% more wrong', met }
}

async function blanks(peer) {
  const fields = Object.values(BLANKS).flatMap((keys) =>
    SEEDS.map((seed) => objectField(keys, seed)),
  )
  const ours = fields.filter((field) => find(field).length > 0).length
  let theirs = 0
  for (const field of fields)
    theirs += Number((await peer.find(field, field.diameter)).found.length > 0)

  const [figure, other] = [ours, theirs].map((count) => `${count} of ${fields.length}`)
  return { name: 'Blank fields with objects', figure, peer: other, target: '0', met: ours === 0 }
}

async function* samples(peer) {
  for (const [name, diameter, isDark] of SAMPLES) {
    const path = join(process.env.FIDUCIAL_TEST_DATA ?? '', 'samples', name)
    if (!existsSync(path)) return console.log('  FIDUCIAL_TEST_DATA does not hold the samples.')

    const { frame } = await readImage(path, { allChannels: true })
    const { pixels } = frame.channels[0]
    const ours = find({ ...frame, pixels }, isDark)
    const bright = Float32Array.from(pixels, (value) => (isDark ? -value : value))
    const { found } = await peer.find({ ...frame, pixels: bright }, diameter)

    const { matched, errors } = score(
      found.map((each) => ({ ...each, radius: diameter[0] })),
      ours,
    )
    const shared = `${matched} shared${matched ? `, ${median(errors).toFixed(2)} px apart` : ''}`
    yield { name, figure: String(ours.length), peer: `${found.length}; ${shared}`, ...NO_TARGET }
  }
}

async function speed(peer) {
  const field = objectField({ side: 2048, count: 2000, touching: 0.3, spacing: 0.9, swell: 500 }, 1)
  const [ours, theirs] = [[], []]
  for (let trial = 0; trial < 3; trial++) {
    const before = process.threadCpuUsage()
    find(field)
    const { user, system } = process.threadCpuUsage(before)
    ours.push((user + system) / 1000)
    theirs.push((await peer.find(field, field.diameter)).ms)
  }

  const [figure, other] = [ms(median(ours)), ms(median(theirs))]
  const met = median(ours) <= median(theirs)
  return { name: 'CPU time, 2,000 cells in 2048²', figure, peer: other, target: 'no slower', met }
}

function startPeer(python) {
  const script = join(import.meta.dirname, 'peers/skimage_objects.py')
  const child = spawn(python, [script], { stdio: ['pipe', 'pipe', 'inherit'] })
  const lines = createInterface(child.stdout)[Symbol.asyncIterator]()

  return {
    async find({ width, height, pixels }, diameter) {
      child.stdin.write(`${JSON.stringify([width, height, ...diameter])}\n`)
      child.stdin.write(new Uint8Array(Float32Array.from(pixels).buffer))
      return JSON.parse((await lines.next()).value)
    },
    close: () => child.stdin.end(),
  }
}

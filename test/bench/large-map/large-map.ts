/** Maps of tiles of 2048², stitched into pyramids. */
import { execFileSync } from 'node:child_process'
import { dirname, join } from 'node:path'
import { runChild } from '../child.ts'
import { ashlarPython } from '../peers/install.ts'
import { megabytes } from '../report.ts'
import { scratchFolder } from '../scratch.ts'

const SIDE = 2048

/** ASHLAR would take about twenty minutes over the large one, so it is compared on this. */
export async function* besideAshlar() {
  const ours = await stitch(6)
  const peer = stitchWithAshlar(ours.database, ours.tiles)
  const beside = (text) => (peer ? `ASHLAR: ${text(peer)}` : 'ASHLAR was not run')

  yield {
    name: '6 x 6 tiles: time and memory',
    figure: costOf(ours),
    peer: beside(costOf),
    target: 'no slower',
    met: ours.seconds <= peer?.seconds,
  }
  yield {
    name: "6 x 6 tiles: a tile's miss, RMS",
    figure: `${ours.miss.toFixed(3)} px`,
    peer: beside(({ places }) => `${missOf(places, ours.tiles).toFixed(3)} px`),
    target: 'no less exact',
    met: peer !== undefined && ours.miss <= missOf(peer.places, ours.tiles),
  }
}

export async function* large() {
  const ours = await stitch(20)
  yield {
    name: '20 x 20 tiles: time and memory',
    figure: costOf(ours),
    peer: `a tile's miss: ${ours.miss.toFixed(3)} px`,
    target: '1 GB',
    met: ours.bytes <= 1e9,
  }
}

async function stitch(count) {
  const database = join(scratchFolder(), 'map.db')
  const script = join(import.meta.dirname, 'stitch.ts')
  const made = await runChild(script, { database, side: SIDE, count })
  const found = made.tiles.map((tile) => tile.found)
  return { ...made, database, miss: missOf(found, made.tiles) }
}

function costOf({ seconds, bytes }) {
  return `${seconds.toFixed(0)} s, ${megabytes(bytes)}`
}

/** It reads the very pixels that the survey stored. */
function stitchWithAshlar(database, tiles) {
  const python = ashlarPython()
  if (!python) return undefined

  const script = join(import.meta.dirname, '../peers/ashlar_stitch.py')
  const input = JSON.stringify({ folder: `${database}.frames`, side: SIDE, tiles })
  const PATH = `${dirname(python)}:${process.env.PATH}`
  const options = { input, cwd: dirname(database), env: { ...process.env, PATH } }
  return JSON.parse(execFileSync(python, ['-W', 'ignore', script], options))
}

/** Where the whole map lies is the stage's word, so only the tiles' places within it count. */
function missOf(places, tiles) {
  const squares = ['x', 'y'].flatMap((axis) => {
    const misses = places.map((place, at) => place[axis] - tiles[at].truth[axis])
    const mean = misses.reduce((sum, miss) => sum + miss) / misses.length
    return misses.map((miss) => (miss - mean) ** 2)
  })
  return Math.sqrt(squares.reduce((sum, square) => sum + square) / places.length)
}

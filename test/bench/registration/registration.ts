/** Registration of true crops of real samples, beside scikit-image on the same pairs. */
import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { seededRandom } from '../../../common/random.ts'
import { registerOnThisThread } from '../../../main/analysis/registration/register.ts'
import { counted, crop, frameOf, SAMPLES, sampleScene } from '../../support/scenes.ts'
import { median, ms } from '../report.ts'
import { underFlaws } from './flawed.ts'
import { CONDITIONS, pairOf } from './pairs.ts'
import { startSkimage } from './skimage.ts'

const PAIRS = 50
const UNRELATED_SIDE = 192

export default async function* registration() {
  const data = process.env.FIDUCIAL_TEST_DATA ?? ''
  if (!existsSync(join(data, 'samples'))) {
    console.log('  Left out: FIDUCIAL_TEST_DATA does not hold the samples.')
    return
  }

  const scenes = await Promise.all(SAMPLES.map((name) => sampleScene(data, name)))
  const peer = startSkimage()
  if (!peer) console.log('  scikit-image is not installed, so the speed is left out.')

  try {
    if (peer) yield await speed(scenes[0], peer)

    const outcomes = []
    for (const condition of CONDITIONS) {
      const tried = await tryCondition(condition, scenes, peer)
      outcomes.push(...tried)
      yield accuracy(condition, tried)
    }
    yield trust(outcomes)
    yield await unrelated(scenes)
    yield* underFlaws(scenes)
  } finally {
    peer?.close()
  }
}

const register = ({ reference, image }) => registerOnThisThread(frameOf(reference), frameOf(image))

async function tryCondition(condition, scenes, peer) {
  const outcomes = []
  for (const [index, scene] of scenes.entries()) {
    const random = seededRandom('registration', condition.name, index)
    for (let n = 0; n < PAIRS; n++) {
      const pair = pairOf(scene, condition, random)
      const errorOf = ({ dx, dy }) => Math.hypot(dx - pair.shift.x, dy - pair.shift.y)
      const [theirs, ours] = await Promise.all([peer?.register(pair), register(pair)])
      outcomes.push({ ...ours, error: errorOf(ours), peerError: theirs && errorOf(theirs) })
    }
  }
  return outcomes
}

function accuracy({ name, target }, outcomes) {
  const summarise = (errors) => [median(errors), errors.filter((e) => e > 1).length / errors.length]
  const describe = ([error, failed]) => `${error.toFixed(3)} / ${(100 * failed).toFixed(1)}%`
  const ours = summarise(outcomes.map(({ error }) => error))
  const theirs = outcomes.flatMap(({ peerError }) => peerError ?? [])

  return {
    name: `${name}: px / failed`,
    figure: describe(ours),
    peer: theirs.length > 0 ? `scikit-image ${describe(summarise(theirs))}` : '',
    target: describe(target),
    met: ours[0] <= target[0] && ours[1] <= target[1],
  }
}

function trust(outcomes) {
  const reliable = outcomes.filter((outcome) => outcome.reliable)
  const wrong = reliable.filter(({ error }) => error > 1).length
  return {
    name: 'called reliable, over a pixel off',
    figure: `${wrong} of ${reliable.length}`,
    target: 'under 1%',
    met: wrong < 0.01 * reliable.length,
  }
}

/** Crops from opposite sides of one sample, which look alike and share nothing. */
async function unrelated(scenes) {
  const random = seededRandom('registration', 'unrelated')
  const count = PAIRS * scenes.length
  let trusted = 0

  for (let n = 0; n < count; n++) {
    const scene = scenes[n % scenes.length]
    const [reference, image] = [0, scene.width / 2].map((start) => {
      const left = Math.floor(start + random.between(0, scene.width / 2 - UNRELATED_SIDE))
      const top = Math.floor(random.between(0, scene.height - UNRELATED_SIDE))
      return counted(crop(scene, left, top, UNRELATED_SIDE), 200, random)
    })
    if ((await register({ reference, image })).reliable) trusted++
  }
  return {
    name: 'unrelated pairs called reliable',
    figure: `${trusted} of ${count}`,
    target: 'under 1%',
    met: trusted < 0.01 * count,
  }
}

/** In CPU time, turn by turn with the peer, once both are warm. */
async function speed(scene, peer) {
  const random = seededRandom('registration', 'speed')
  const ours = []
  const theirs = []

  for (let n = 0; n < 40; n++) {
    const pair = pairOf(scene, CONDITIONS[n % CONDITIONS.length], random, 512)
    const start = process.threadCpuUsage()
    await register(pair)
    const { user, system } = process.threadCpuUsage(start)
    ours.push((user + system) / 1000)
    theirs.push((await peer.register(pair)).ms)
  }

  const [own, peers] = [ours, theirs].map((times) => median(times.slice(10)))
  return {
    name: 'time at 512 x 512',
    figure: ms(own),
    peer: `scikit-image ${ms(peers)}`,
    target: 'no slower',
    met: own <= peers,
  }
}

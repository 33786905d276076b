/** Registration of real samples through a camera with flaws. */
import { seededRandom } from '../../../common/random.ts'
import { registerOnThisThread } from '../../../main/analysis/registration/register.ts'
import { FLAWS, flawedCamera } from '../../support/flaws.ts'
import { counted, frameOf, mapped } from '../../support/scenes.ts'
import { pairOf } from './pairs.ts'

const ROUNDS = 6
const SIDES = [128, 192, 256]

/** The share of its own contrast that a sample keeps. */
const CONTRASTS = [1, 0.25]

function shiftOf(least, most) {
  return (random) => {
    const [length, angle] = [random.between(least, most), random.between(0, 2 * Math.PI)]
    return { x: length * Math.cos(angle), y: length * Math.sin(angle) }
  }
}

const CASES = {
  far: { shift: shiftOf(4, 30) },
  near: { shift: shiftOf(1, 3) },
  still: { shift: shiftOf(0, 0) },
  blank: { shift: shiftOf(0, 0), isBlank: true },
}

const NAMES = Object.keys(FLAWS)

const CAMERAS = {
  ...Object.fromEntries(NAMES.map((name) => [name, () => [name]])),
  'mixed flaws': (random) => NAMES.filter(() => random.between(0, 1) < 0.5),
}

export async function* underFlaws(scenes) {
  const all = []
  for (const [name, flawsOf] of Object.entries(CAMERAS)) {
    const outcomes = []
    for (const [kind, how] of Object.entries(CASES)) {
      const random = seededRandom('flawed', name, kind)
      for (let n = 0; n < ROUNDS * scenes.length; n++) {
        const round = Math.floor(n / scenes.length)
        const scene = scenes[n % scenes.length]
        outcomes.push({ kind, ...(await tryPair(scene, how, flawsOf(random), round, random)) })
      }
    }
    all.push(...outcomes)
    yield rowOf(name, outcomes)
  }

  const reliable = all.filter(({ reliable }) => reliable)
  const wrong = reliable.filter(({ isRight }) => !isRight).length
  yield {
    name: 'flawed: called reliable, and wrong',
    figure: `${wrong} of ${reliable.length}`,
    target: 'under 1%',
    met: wrong < 0.01 * reliable.length,
  }
}

async function tryPair(scene, { shift: draw, isBlank }, flaws, round, random) {
  const { reference, image, shift } = pairOf(
    scene,
    { shift: draw },
    random,
    SIDES[round % SIDES.length],
  )
  const contrast = isBlank ? 0 : CONTRASTS[round % CONTRASTS.length]
  const camera = flawedCamera(flaws, reference, random)
  const expose = (part) => {
    const lit = mapped(part, (value) => contrast * value + 0.7 * (1 - contrast))
    return frameOf(counted(camera(lit), 2000, random))
  }

  const { dx, dy, reliable } = await registerOnThisThread(expose(reference), expose(image))
  return { reliable, isRight: !isBlank && Math.hypot(dx - shift.x, dy - shift.y) <= 1 }
}

function rowOf(name, outcomes) {
  const answered = (kind) =>
    outcomes.filter((each) => each.kind === kind && each.reliable && each.isRight).length
  const reliable = outcomes.filter(({ reliable }) => reliable)
  const wrong = reliable.filter(({ isRight }) => !isRight).length

  return {
    name: `${name}: reliable, and wrong`,
    figure: `${wrong} of ${reliable.length}`,
    peer: `right of ${outcomes.length / 4}: far ${answered('far')}, near ${answered('near')}, still ${answered('still')}`,
    target: 'at most 1',
    met: wrong <= 1,
  }
}

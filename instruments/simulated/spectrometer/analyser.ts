/** A silicon drift detector with a multichannel analyser, which looks at the iron oxide. */
import type { Clock } from '../../../common/clock.ts'
import { seededRandom } from '../../../common/random.ts'
import { sumOf } from '../../../common/spectrum.ts'
import type { Detector } from '../../contract.ts'
import { goodReading } from '../../reading.ts'
import { poisson } from '../detector.ts'
import { USUAL_SECONDS } from '../scaler.ts'
import { edgeAbsorptionAt } from './iron-oxide.ts'

const EV_PER_CHANNEL = 2.5
const ENERGIES = Float64Array.from({ length: 4096 }, (_, channel) => channel * EV_PER_CHANNEL)

/** Its energy is in eV, and its rate in counts a second. */
type Line = { readonly energy: number; readonly rate: number }

/** Kα1, Kα2 and Kβ, for an edge step of 1. */
const IRON: readonly Line[] = [
  { energy: 6403.8, rate: 200_000 },
  { energy: 6390.8, rate: 100_000 },
  { energy: 7058, rate: 40_000 },
]

/** Kα and Kβ of the air's argon and of a trace of manganese, whose edges are below the beam. */
const STEADY: readonly Line[] = [
  { energy: 2957, rate: 3000 },
  { energy: 3190.5, rate: 300 },
  { energy: 5895, rate: 5000 },
  { energy: 6490.4, rate: 650 },
]

const ELECTRON_MASS_EV = 511_000

/** A photon of silicon's own Kα may leave the detector, and take its energy along. */
const ESCAPE = { energy: 1740, share: 0.004 }

/** The electronics' noise as a standard deviation, the Fano factor, and the energy of one pair. */
const SILICON = { noiseEv: 25, fano: 0.115, pairEv: 3.65 }

/** The share of a line whose charge is only partly collected, and which lies evenly below it. */
const SHELF = 0.01

interface Setup {
  beamEnergy(): number
  readonly clock: Clock
  readonly seed: number
  readonly isNoisy: boolean
}

export function analyser({ beamEnergy, clock, seed, isNoisy }: Setup): Detector {
  const axis = { name: 'emission energy', unit: 'eV', values: ENERGIES }
  let values = new Uint32Array(ENERGIES.length)
  let seconds = USUAL_SECONDS
  let counts = 0

  return {
    description: "The sample's fluorescence spectrum, and its sum.",
    unit: 'counts',
    async setCountTime(asked) {
      seconds = asked
    },
    async trigger({ signal }) {
      await clock.sleep(1000 * seconds, { signal })
      const lines = linesAt(beamEnergy())
      const random = seededRandom(seed, 'mca', ++counts)

      values = Uint32Array.from(ENERGIES, (energy) => {
        const mean = seconds * lines.reduce((sum, line) => sum + rateAt(energy, line), 0)
        return Math.round(isNoisy ? poisson(mean, random) : mean)
      })
    },
    read: async () => ({ ...goodReading(sumOf(values)), spectrum: { values, axis } }),
  }
}

/** The detector is at right angles to the beam, which fixes the Compton shift. */
function linesAt(beam: number): Line[] {
  const absorbed = edgeAbsorptionAt(beam)
  const lines = [
    ...IRON.map(({ energy, rate }) => ({ energy, rate: rate * absorbed })),
    ...STEADY,
    { energy: beam, rate: 12_000 },
    { energy: beam / (1 + beam / ELECTRON_MASS_EV), rate: 3000 },
  ]
  const escapes = lines.map(({ energy, rate }) => {
    return { energy: energy - ESCAPE.energy, rate: rate * ESCAPE.share }
  })
  return [...lines, ...escapes]
}

/** What a line gives to the channel at this energy. */
function rateAt(energy: number, line: Line): number {
  const width = Math.sqrt(SILICON.noiseEv ** 2 + SILICON.fano * SILICON.pairEv * line.energy)
  const offset = (energy - line.energy) / width
  const peak = Math.exp(-(offset ** 2) / 2) / (width * Math.sqrt(2 * Math.PI))
  const shelf = offset < 0 ? SHELF / line.energy : 0
  return line.rate * (peak + shelf) * EV_PER_CHANNEL
}

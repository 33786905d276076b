import { z } from 'zod'
import { form } from '../../../common/form-hints.ts'
import { clamp } from '../../../common/numbers.ts'
import { normalFrom, seededRandom } from '../../../common/random.ts'
import { defineDriver, type Operation } from '../../contract.ts'
import { goodReading } from '../../reading.ts'
import { scaler } from '../scaler.ts'
import { readState, saveState } from '../state.ts'
import { DETECTIONS } from './absorption.ts'
import { analyser } from './analyser.ts'
import { Columns, LabelOrNumber } from './columns.ts'
import { ENERGY_UNITS } from './energies.ts'
import { ironOxide } from './iron-oxide.ts'
import { readSpectrum } from './read-spectrum.ts'

/** What the sample's file may leave unclear. */
const FileOptions = z
  .object({
    detection: z.enum(DETECTIONS).describe("Which of the sample's columns to play"),
    columns: Columns.describe("Its columns, by label or number, where it doesn't say"),
    scan: LabelOrNumber.describe('Which scan of a SPEC file'),
    energyUnit: z
      .enum(ENERGY_UNITS)
      .describe("The unit of its energies, or of the monochromator's angles"),
    dSpacing: z
      .number()
      .positive()
      .describe("The monochromator's, for angles")
      .meta(form({ label: 'd-spacing', unit: 'Å' })),
  })
  .partial()

const Options = z
  .strictObject({
    sample: z
      .string()
      .min(1)
      .optional()
      .describe('A spectrum of your own: columns of text, XDI or SPEC'),
    seed: z.int().default(1).describe('Chooses the noise'),
    noise: z
      .union([z.number().nonnegative(), z.literal(false)])
      .default(0.001)
      .describe("As a share of the spectrum's height"),
    travelMs: z
      .union([z.number().nonnegative(), z.literal(false)])
      .default(50)
      .describe('The time of a move')
      .meta(form({ label: 'Travel', unit: 'ms' })),
    ...FileOptions.shape,
  })
  .superRefine((options, context) => {
    const refuse = (key: string, message: string) =>
      context.addIssue({ code: 'custom', path: [key], message })
    const { sample, detection, columns = {} } = options

    const stray = FileOptions.keyof().options.find((key) => options[key] !== undefined)
    if (stray && !sample) refuse(stray, `${stray} is about your own file, so it needs a sample`)

    const unused = {
      transmission: columns.if && !columns.it,
      fluorescence: columns.it && !columns.if,
    }
    if (detection && unused[detection])
      refuse('detection', 'columns names the other kind of detector')
  })

const ION_CHAMBERS = { i0: 'The beam before the sample.', it: 'The beam behind the sample.' }

/** Photons a second. */
const FLUX = 1e7

/** With the seed, the count of moves is the random state. */
const State = z.object({ energy: z.number(), moves: z.int() })

export const spectrometer = defineDriver({
  options: Options,

  async connect({ sample, seed, noise, travelMs, ...ofFile }, { stateFile, resolvePath, clock }) {
    const recorded = sample ? await readSpectrum(resolvePath(sample), ofFile) : undefined
    const spectrum = recorded ?? ironOxide
    const [low, high] = spectrum.limits
    let state = readState(stateFile, State, { energy: low, moves: 0 })

    // The sample may have been changed for one in another range.
    const energy = () => clamp(state.energy, low, high)

    async function moveTo(target: number, { signal }: Operation): Promise<void> {
      if (travelMs) await clock.sleep(travelMs, { signal })
      state = { energy: target, moves: state.moves + 1 }
      saveState(stateFile, state)
    }

    /** The noise is drawn once a move, so that watching the signal doesn't change a run. */
    function detect(): number {
      const draw = normalFrom(seededRandom(seed, 'spectrum', state.moves))
      const scatter = Number(noise) * spectrum.height * draw
      return spectrum.signalAt(energy()) + scatter
    }

    /** A spectrum in other units than absorbance is scaled to a height of 1. */
    async function rates() {
      const absorbance = spectrum.signalAt(energy()) / (spectrum.height > 5 ? spectrum.height : 1)
      return { i0: FLUX, it: FLUX * Math.exp(-absorbance) }
    }

    return {
      description: `A simulated X-ray absorption spectrometer${recorded ? `, which plays ${recorded.formula}` : ''}.`,
      simulated: true,
      readsDuringCalls: true,
      parameters: {
        energy: {
          kind: 'number',
          description: 'Photon energy, set by the monochromator.',
          unit: 'eV',
          limits: spectrum.limits,
          tolerance: (high - low) / 1e6,
          read: async () => goodReading(energy()),
          write: moveTo,
        },
        signal: {
          kind: 'number',
          description: 'Absorption at the present energy.',
          unit: '',
          read: async () => goodReading(detect()),
        },
      },
      detectors: {
        ...scaler({ channels: ION_CHAMBERS, rates, clock, seed, noise: noise ? 1 : 0 }),
        // A file doesn't say which lines its sample would emit.
        ...(!recorded && { mca: analyser({ beamEnergy: energy, clock, seed, isNoisy: !!noise }) }),
      },
      // A move or a count ends when its operation is aborted.
      stop: async () => {},
    }
  },
})

import { z } from 'zod'
import { form } from '../../common/form-hints.ts'
import { Fault } from './faults.ts'
import { Mounting } from './mounting.ts'

/** An effect's strength. `false` turns it off, and `true` leaves it at its default. */
function effect<Schema extends z.ZodType>(strength: Schema, off: z.input<Schema>) {
  function interpret(value: unknown) {
    if (value === true) return undefined
    return value === false ? off : value
  }

  return z.preprocess(interpret, strength.optional()).optional()
}

/** The strength of a flaw that is off by default. `true` gives the `typical` one. */
function flaw(strength: z.ZodNumber, typical: number) {
  const interpret = (value: unknown) =>
    typeof value === 'boolean' ? Number(value) * typical : value
  return z.preprocess(interpret, strength.optional()).optional()
}

const share = z.number().min(0).max(1)
const amount = effect(z.number().nonnegative(), 0)
const vector = effect(z.strictObject({ x: z.number().default(0), y: z.number().default(0) }), {})

export const FOCUS_LIMITS = [-50, 50] as const

/** The simulated microscope's keys in the lab file. */
export const MicroscopeOptions = z
  .strictObject({
    sample: z
      .string()
      .min(1)
      .optional()
      .describe('An image file of your own, in place of the generated sample'),
    pixelSize: z
      .number()
      .positive()
      .optional()
      .describe("The size of that image's pixels")
      .meta(form({ unit: 'um' })),
    seed: z.int().default(1).describe('Chooses the sample, the best focus and the noise'),
    travelMs: amount
      .describe('The time of a short move')
      .meta(form({ label: 'Travel', unit: 'ms' })),
    backlash: amount
      .describe('How far short the sample stays after a move downward')
      .meta(form({ unit: 'um' })),
    overshoot: z
      .number()
      .positive()
      .optional()
      .describe('How far a move downward passes its target')
      .meta(form({ unit: 'um' })),
    bestFocus: z
      .number()
      .optional()
      .describe('The z at which the image is sharpest')
      .meta(form({ unit: 'um' })),
    blur: amount.describe('The blur for each µm of defocus').meta(form({ unit: 'um' })),
    blurShape: z
      .enum(['gaussian', 'disc'])
      .default('gaussian')
      .describe('What a point looks like out of focus'),
    focusShift: vector.describe('How far the image moves, in µm for each µm of defocus'),
    drift: vector.describe('How far the image moves, in µm a second'),
    noise: amount.describe('A multiple of the noise of counting photons'),
    hotPixels: effect(share, 0).describe('The share of pixels that are stuck, from 0 to 1'),
    bleaching: amount.describe('A multiple of the rate at which the dyes fade in the light'),
    focusLock: z.boolean().optional().describe('It has a hardware autofocus'),
    dust: flaw(z.int().min(0).max(1000), 12).describe('How many specks lie on the camera'),
    fieldStop: flaw(share, 0.7).describe("The lit circle, as a share of the frame's diagonal"),
    vignetting: flaw(share, 0.5).describe('The share of the light that the corners lose'),
    pixelPattern: flaw(share, 0.05).describe("How much each pixel's gain differs, from 0 to 1"),
    linePattern: flaw(share, 0.03).describe("How much each row's and column's gain differs"),
    bayer: z.boolean().optional().describe("Frames are a colour camera's raw mosaic"),
    lag: flaw(z.int().min(0).max(8), 1).describe('How many exposures late the frames come'),
    bufferFrames: z
      .int()
      .positive()
      .optional()
      .describe('How many frames of a series the camera holds until they are fetched'),
    mounting: Mounting.optional().describe('How the detector is turned, mirrored and scaled'),
    faults: z.array(Fault).default([]).describe('Failures to rehearse'),
    timeoutMs: z
      .int()
      .positive()
      .default(120_000)
      .describe('How long a move or an image may take')
      .meta(form({ label: 'Timeout', unit: 'ms' })),
  })
  .refine((options) => options.pixelSize === undefined || options.sample !== undefined, {
    path: ['pixelSize'],
    message: 'pixelSize is the scale of your own image, so it needs a sample',
  })
  .refine((options) => !options.focusLock || options.sample === undefined, {
    path: ['focusLock'],
    message: "focusLock follows the generated sample's slide, so it can't go with your own image",
  })

export type MicroscopeOptions = z.infer<typeof MicroscopeOptions>

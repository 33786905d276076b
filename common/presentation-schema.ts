/** What a workflow says of how one of its runs is to be shown. */
import { z } from 'zod'

/**
 * A bare unit keeps four significant figures, and `share` is written as a percentage. One with a
 * tolerance, such as a parameter, keeps the decimal places of that, or six figures if it is 0.
 */
export const Unit = z.union([
  z.string(),
  z.object({ unit: z.string(), tolerance: z.number().catch(0) }),
])

const GridAxis = z.object({
  parameter: z.string(),
  from: z.number(),
  to: z.number(),
  points: z.int().positive(),
  /** Its places in order, unless they are evenly spaced. */
  values: z.array(z.number()).readonly().optional(),
  /** Its places are offsets from where the run began. */
  relative: z.boolean().optional(),
})

const Fit = z.discriminatedUnion('kind', [
  z.strictObject({ kind: z.literal('curve') }),
  // A Gaussian process over the range of each parameter.
  z.strictObject({
    kind: z.literal('surface'),
    goal: z.enum(['min', 'max']),
    ranges: z.record(z.string(), z.tuple([z.number(), z.number()]).readonly()),
  }),
])

const DriftSource = z.discriminatedUnion('kind', [
  // Each point has the values `site`, `drift x` and `drift y`.
  z.strictObject({ kind: z.literal('sites') }),
  // The result has `found`, `x`, `y` and `drift`. Runs with the same subject make one curve.
  z.strictObject({ kind: z.literal('result'), subject: z.string() }),
])

const FrameChannel = z.strictObject({
  name: z.string(),
  /** It is taken in rounds 0, N, 2N and so on. */
  everyNth: z.int().positive(),
  /** It is not stacked, and its frames have this plane in their index. */
  onlyPlane: z.int().optional(),
  /** Added to each of its planes. */
  offset: z.number(),
})

const Planes = z.strictObject({
  parameter: z.string(),
  unit: z.string(),
  /** Each one's distance from its site's focus, or its place if the stack is absolute. */
  values: z.array(z.number()).readonly(),
  /** From each to the next, negative if downward. Absent if that varies, or there is only one. */
  step: z.number().optional(),
})

/** `isPlanned` tells an exposure that these skip from one that is missing. */
const Frames = z.strictObject({
  /** That of each frame for which its call gives none. */
  role: z.enum(['data', 'aid']),
  /** The keys of its data's indices, slowest first. */
  axes: z.array(z.string()).readonly().optional(),
  /** How long each of those axes is meant to be. */
  sizes: z.record(z.string(), z.int()).optional(),
  channels: z.array(FrameChannel).readonly().optional(),
  planes: Planes.optional(),
  /** Seconds from the start of one round to the next. */
  interval: z.number().optional(),
})

/** It is stored with the run, so that a reader needs neither the lab nor the workflow. */
export const Presentation = z.strictObject({
  /** For the numbers under each key of the result, at any depth. */
  units: z.record(z.string(), Unit).optional(),
  /** The result in one line. `{path}` stands for a value of it. */
  summary: z.string().optional(),
  /** The points that it sets out to cover, slowest axis first. Two axes are drawn as a map. */
  grid: z.array(GridAxis).readonly().optional(),
  /** The name of the value to plot first. The result's `fit` and `curve`, if it has them, are of this. */
  signal: z.string().optional(),
  /** Keys of the result with lists for programs and plots. They are left out of its words. */
  plotted: z.array(z.string()).readonly().optional(),
  /** What it measured, instead of the experiment's sample. */
  sample: z.string().optional(),
  /** Levels that its readings are held to, by name. */
  thresholds: z.record(z.string(), z.number()).optional(),
  /** What the console fits to the first value of its points. */
  fit: Fit.optional(),
  drift: DriftSource.optional(),
  frames: Frames.optional(),
  /** A `reply` says all that the result does. A `flow` has tasks, a log and an output. */
  shownAs: z.enum(['reply', 'flow']).optional(),
  /** The name of the agent whose turn it is. */
  agent: z.string().optional(),
})

export type Unit = z.infer<typeof Unit>
export type GridAxis = z.infer<typeof GridAxis>
export type FrameAxes = z.infer<typeof Frames>
export type Fit = z.infer<typeof Fit>
export type Presentation = z.infer<typeof Presentation>

import { z } from 'zod'
import type { FrameRecord } from '../../store/records.ts'
import type { RunContext } from '../../tasks/run-context.ts'
import { type AutofocusInput, MethodName } from './autofocus-input.ts'

const Point = z.object({ x: z.number(), y: z.number() })

const Taken = z.object({
  /** The parameter's target. */
  at: z.number(),
  frame: z.int(),
  /** The acquisition that exposed it, if the camera handed it back only at a later one. */
  askedAs: z.int().optional(),
  appearance: z.object({ mean: z.number(), detail: z.number(), isMosaic: z.boolean() }).optional(),
})

export type Taken = z.infer<typeof Taken>

const Look = Taken.extend({
  /** In the method's own terms. Null if the frame has no features. */
  score: z
    .object({ value: z.number(), error: z.number(), pixel: z.number().optional() })
    .nullable(),
  /** Where the sample appeared, in the imager's unit, from an origin that all looks share. */
  seen: Point.extend({ error: z.number(), isSure: z.boolean() }).nullable(),
  /** For a line: the fitted feature's width, and how much the line shows besides. */
  width: z.number().optional(),
  clutter: z.number().optional(),
})

export type Look = z.infer<typeof Look>

const Camera = z.object({
  isMosaic: z.boolean(),
  /** If the camera adds detail of its own: the most blurred frame. */
  backdrop: z.int().optional(),
})

export type Camera = z.infer<typeof Camera>

export const FocusState = z.object({
  method: MethodName,
  acquisitions: z.int(),
  /** Those since the field was last aimed. */
  looks: z.array(Look),
  /** The moves by which the field was aimed at features on its border. */
  aims: z.array(Point),
  /** How far the image moves for one unit of the parameter. */
  imageShift: Point,
  camera: Camera.default({ isMosaic: false }),
  /** The camera's lag, once that has been measured. */
  lag: z.int().optional(),
})

export type FocusState = z.infer<typeof FocusState>

export type FocusRun = RunContext<AutofocusInput>

/** The record whose field and geometry are true of a look. */
export function recordOf(run: FocusRun, { frame, askedAs }: Taken): FrameRecord {
  return run.frame(askedAs ?? frame)
}

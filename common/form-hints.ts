/** What a schema tells the console's forms about an input, beyond its type. Models never see it. */
import type { Json, JsonObject } from './json.ts'

export const FORM_KEYWORD = 'x-form'

/** Something in the lab that an input names. `axis` is a number that can be set, and `light` a setting, shutters first. */
export type Named =
  'imager' | 'axis' | 'focus' | 'setting' | 'light' | 'reading' | 'channel' | 'tool'

/** A place or size in the unit of the imager that is named beside the input, or above it. */
export type ImagerQuantity = 'x' | 'y' | 'width' | 'height' | 'step' | 'length'

/** The same for a parameter. `low` and `high` are the ends of a range. */
export type ParameterQuantity = 'value' | 'distance' | 'low' | 'high'

/** What is chosen on the engine's computer. A list is of the endings that a file may have. */
export type PathHint = 'file' | 'folder' | readonly string[]

export type FormExample = {
  readonly label: string
  readonly about: string
  readonly input: JsonObject
}

export type FormPanel = {
  readonly title: string
  readonly side: 'left' | 'right'
  /** Keys of the object. */
  readonly inputs: readonly string[]
  /** Its inputs are given only while its title is ticked. */
  readonly hasSwitch?: boolean
}

export type FormHint = {
  /** Instead of its key. For a member of a union, the name of that choice. */
  readonly label?: string
  /** Instead of a description that is worded for JSON. It may be empty. */
  readonly about?: string
  /**
   * For a record, what its keys name. An `image` is a frame or a file. A `position` is an
   * item of a list: an object with `name`, `x`, `y` and `set`, or the name of a saved position.
   */
  readonly names?: Named | 'image' | 'frame' | 'position'
  readonly ofImager?: ImagerQuantity
  readonly ofParameter?: ParameterQuantity
  /** The imager or parameter that is meant, where no input names one. */
  readonly imager?: string
  readonly parameter?: string
  readonly unit?: string
  readonly path?: PathHint
  /** What the form starts with. */
  readonly start?: Json
  /** Optional, but not to be folded away. */
  readonly upFront?: boolean
  /** Keys of an object, of which exactly one is given. */
  readonly either?: readonly string[]
  /** It is given together with this key of its object's `either`. */
  readonly goesWith?: string
  /** Values for the whole of an object, of which a click fills one in. */
  readonly examples?: readonly FormExample[]
  readonly multiline?: boolean
  /**
   * A list of numbers is typed on one line, and a record of expressions as `name = expression`.
   * `channels` and `stack` are shaped as a survey's. An `order` is of the keys of `words`.
   */
  readonly control?: 'text' | 'numbers' | 'formulas' | 'channels' | 'stack' | 'order'
  readonly words?: Readonly<Record<string, string>>
  /** For the whole of a long form. */
  readonly panels?: readonly FormPanel[]
  /** In a list's new item, it starts as this key of the item before. */
  readonly continues?: string
  /** A switch that turns its group's `low` and `high` into distances from the readback. */
  readonly makesRelative?: boolean
  /** What to call the choice of leaving it out. */
  readonly blank?: string
}

/** For zod's `.meta()`. */
export function form(hint: FormHint) {
  return { [FORM_KEYWORD]: hint }
}

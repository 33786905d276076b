/** Files speak of "z", "um" and devices. This finds what those are in the lab. */
import { InputError } from '../../../../common/errors.ts'
import { convertLength, isLengthUnit, withoutNoise } from '../../../../common/frames/units.ts'
import type { LabImager } from '../../../executor/lab-imager.ts'
import { isWritable, type LabParameter } from '../../../executor/lab-parameter.ts'
import type { Toolbox } from '../../../executor/toolbox.ts'
import { focusParameterOf, type SurveyInput } from '../survey-input.ts'

export class Microscope {
  readonly imager: LabImager
  readonly #survey: SurveyInput
  readonly #lab: Toolbox

  constructor(survey: SurveyInput, lab: Toolbox) {
    this.imager = lab.imager(survey.imager)
    this.#survey = survey
    this.#lab = lab
  }

  get parameters(): readonly LabParameter[] {
    return this.#lab.parameters
  }

  /** The survey's own `hold` may name one that is not the imager's. */
  get hasHardwareFocus(): boolean {
    return this.#survey.hold !== undefined || this.setting('continuousFocus') !== undefined
  }

  /** What can be set under this name: the imager's own or its stage's, or any that is named in full. */
  setting(name: string): LabParameter | undefined {
    const own = this.imager.parameters.filter(isWritable)
    return (
      own.find((each) => each.name === name) ??
      own.find((each) => plain(each.name) === plain(name)) ??
      this.parameters.filter(isWritable).find(({ id }) => plain(id) === plain(name))
    )
  }

  /** Throws if there is none. */
  get z(): LabParameter {
    const own = this.setting('z')
    if (own) return own

    const id = focusParameterOf(this.#survey) ?? this.#survey.stack?.parameter
    if (id) return this.#lab.parameter(id)
    throw new InputError(
      `It gives a z, and ${this.imager.name} has none. Name what focuses, as in ` +
        'stack: { parameter: stage.z, values: [0] }.',
    )
  }

  /** What planes and offsets move. The survey's own stack may name it, as for a piezo. */
  get stacker(): LabParameter {
    const { stack } = this.#survey
    return stack ? this.#lab.parameter(stack.parameter) : this.z
  }

  /** In the imager's unit. */
  length(value: number, unit = 'um'): number {
    return converted(value, unit, this.imager.driver.unit)
  }
}

/** A value in a parameter's own unit. One that is no length has its value as it is. */
export function inUnitOf(parameter: LabParameter, value: number, unit = 'um'): number {
  return isLengthUnit(parameter.unit) ? converted(value, unit, parameter.unit) : value
}

/** Without case, spaces or punctuation, as two people may spell one name. */
export function plain(name: string): string {
  return name.toLowerCase().replace(/[^\p{L}\p{N}]/gu, '')
}

/** A name's second use is "cell (2)". */
export function withOwnNames<Item extends { name?: string | undefined }>(items: readonly Item[]) {
  const taken = new Set(items.map(({ name }) => name))
  const uses = new Map<string, number>()

  return items.map((item): Item => {
    if (item.name === undefined) return item

    let use = (uses.get(item.name) ?? 0) + 1
    while (use > 1 && taken.has(`${item.name} (${use})`)) use++
    uses.set(item.name, use)
    return use > 1 ? { ...item, name: `${item.name} (${use})` } : item
  })
}

function converted(value: number, from: string, to: string): number {
  const length = convertLength(value, from, to)
  return withoutNoise(length, Math.abs(length))
}

/** What a workflow records at a point: its measures, and the signals that it derives from them. */
import { z } from 'zod'
import { InputError } from '../../../common/errors.ts'
import { form } from '../../../common/form-hints.ts'
import { suggestName } from '../../../common/nearest-name.ts'
import type { Toolbox } from '../../executor/toolbox.ts'
import type { Quantity } from '../../store/records.ts'
import { choicesOf, type Measure, type Measured, quantityOf } from '../measure.ts'
import { evaluate, type Outcome, unitOf } from './evaluate.ts'
import { type Expression, namesIn, parseExpression } from './parse-expression.ts'

const MOST_DERIVED = 32
const NAME = /^\p{L}[\p{L}\p{N}_.-]{0,63}$/u
const ARITHMETIC = /[+*/^()×÷−]|\s-\s/

export const Derive = z
  .record(z.string(), z.string().min(1).max(1000))
  .refine((derive) => Object.keys(derive).length <= MOST_DERIVED, `has over ${MOST_DERIVED}`)
  .optional()
  .meta(form({ control: 'formulas', upFront: true, about: 'Signals to work out, one on a line' }))
  .describe('Signals to work out at each point: { ratio: "bl.det / bl.i0" }')

export type Label = Pick<Quantity, 'name' | 'unit'>

type Derived = Label & { readonly expression: Expression }

export type Signals = {
  /** To be taken together: those that were asked for, and then those that an expression names. */
  readonly measures: readonly Measure[]
  readonly derived: readonly Derived[]
}

type Asked = {
  readonly measure?: Measure | readonly Measure[]
  readonly derive?: Readonly<Record<string, string>>
}

/** `given` is what the workflow knows at each point without measuring. Throws InputError. */
export function signalsOf(lab: Toolbox, asked: Asked, given: readonly Label[] = []): Signals {
  const ofLab = [...lab.parameters, ...lab.detectors]
  const { listed, formulas } = sortOut(asked, ofLab)
  const atHand = [...given, ...listed.map((measure) => quantityOf(lab, measure))]

  const units = new Map(ofLab.map(({ id, unit }) => [id, unit]))
  for (const { name, unit } of atHand) units.set(name, unit)

  const derived = formulas.map(([name, text]): Derived => {
    if (units.has(name)) throw new InputError(`derive: the name ${name} is taken.`)
    const signal = { name, ...compile(name, text, units, formulas) }
    units.set(name, signal.unit)
    return signal
  })

  const named = new Set(derived.flatMap(({ expression }) => namesIn(expression)))
  const choice = [...named].find((name) => choicesOf(lab, name))
  if (choice) throw new InputError(`derive: ${choice} is a choice, not a number.`)

  for (const { name } of [...atHand, ...derived]) named.delete(name)
  return { measures: [...listed, ...named], derived }
}

/** For a workflow that goes by one measure, which may be a derived signal. */
export function signalOf(lab: Toolbox, asked: Asked & { readonly measure: Measure }) {
  const signals = signalsOf(lab, asked)
  const derived = signals.derived.find(({ name }) => name === asked.measure)
  const { name, unit } = derived ?? quantityOf(lab, asked.measure)
  return { ...signals, name, unit }
}

/** One that lacks a good reading of anything in it has no value, and says why. */
export function derive({ derived }: Signals, readings: readonly Measured[]): Measured[] {
  const known = new Map(readings.toReversed().map((reading) => [reading.name, reading]))

  function lookUp(name: string): Outcome {
    const { value, flaw } = known.get(name) ?? {}
    return typeof value === 'number' && !flaw ? value : { why: `${name} has no good value` }
  }

  return derived.map(({ name, unit, expression }) => {
    const outcome = evaluate(expression, lookUp)
    const signal =
      typeof outcome === 'number'
        ? { name, unit, value: outcome }
        : { name, unit, value: null, flaw: `${name} has no value: ${outcome.why}.` }
    known.set(name, signal)
    return signal
  })
}

/** A measure may name a derived signal, or be an expression, which is then its own name. */
function sortOut({ measure = [], derive = {} }: Asked, ofLab: readonly { id: string }[]) {
  const formulas = Object.entries(derive)
  const misnamed = Object.keys(derive).find((name) => !NAME.test(name))
  if (misnamed !== undefined) {
    const rule = 'Begin with a letter, and go on with letters, digits, _, . or -'
    throw new InputError(`derive: ${JSON.stringify(misnamed)} can't be a name. ${rule}.`)
  }

  const ids = ofLab.map(({ id }) => id)
  const listed: Measure[] = []

  for (const each of [measure].flat()) {
    if (typeof each !== 'string' || ids.includes(each)) listed.push(each)
    else if (formulas.some(([name]) => name === each)) continue
    else if (ARITHMETIC.test(each)) formulas.push([each, each])
    else if (formulas.length === 0 || each.includes('.')) listed.push(each)
    else {
      const known = [...Object.keys(derive), ...ids]
      throw new InputError(`There is no measure "${each}". ${suggestName(each, known)}`)
    }
  }
  return { listed, formulas }
}

function compile(
  name: string,
  text: string,
  units: ReadonlyMap<string, string>,
  formulas: readonly (readonly [string, string])[],
) {
  try {
    const derived = formulas.map(([each]) => each).filter((each) => NAME.test(each))
    const expression = parseExpression(text, [...new Set([...units.keys(), ...derived])])

    const early = namesIn(expression).find((each) => !units.has(each))
    if (early) throw new InputError(`${early} must be derived before it is used.`)
    return { expression, unit: unitOf(expression, (each) => units.get(each) ?? '') }
  } catch (error) {
    if (!(error instanceof InputError)) throw error
    throw new InputError(`${name === text ? 'measure' : `derive.${name}`}: ${error.message}`)
  }
}

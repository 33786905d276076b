import { InputError } from '../../../common/errors.ts'
import { offThread } from '../../../common/worker/off-thread.ts'
import { isOverload } from '../../../instruments/reading.ts'
import type { Centring } from './find-centre.ts'
import type { ProfileFeature } from './find-feature.ts'
import type { Sample } from './samples.ts'

export type NoFeature = { readonly shape: 'none' } & {
  readonly [Key in Exclude<keyof ProfileFeature, 'shape'>]: null
}

export type ProfileFit = ProfileFeature | NoFeature

const NO_FEATURE: NoFeature = {
  shape: 'none',
  centre: null,
  centreError: null,
  width: null,
  widthError: null,
  amplitude: null,
  background: null,
}

/**
 * Fits the strongest peak, dip or edge on a sloping background, in the worker. Positions may come in
 * any order. Missing values, overloads and hot points are left out.
 */
export const fitProfile = offThread(import.meta.url, fitProfileHere)

export async function fitProfileHere(
  positions: readonly number[],
  values: readonly (number | null)[],
): Promise<ProfileFit> {
  const { findFeature } = await import('./find-feature.ts')
  return findFeature(samplesOf(positions, values).filter(isGood)) ?? NO_FEATURE
}

/** As `fitProfile`, for a feature that is to be moved to: it tries more shapes, and doubts more. */
export const fitCentre = offThread(import.meta.url, fitCentreHere)

export async function fitCentreHere(
  positions: readonly number[],
  values: readonly (number | null)[],
  shape: ProfileFeature['shape'],
): Promise<Centring> {
  const samples = samplesOf(positions, values)
  const missing = samples.filter((sample) => !isGood(sample)).map(({ x }) => x)

  const { findCentre } = await import('./find-centre.ts')
  return findCentre(samples.filter(isGood), missing, shape)
}

function samplesOf(positions: readonly number[], values: readonly (number | null)[]): Sample[] {
  if (positions.length !== values.length) {
    throw new InputError(`There are ${positions.length} positions but ${values.length} values.`)
  }

  return positions
    .map((x, index) => ({ x, y: values[index] ?? Number.NaN }))
    .filter(({ x }) => Number.isFinite(x))
    .sort((a, b) => a.x - b.x)
}

function isGood({ y }: Sample): boolean {
  return Number.isFinite(y) && !isOverload(y)
}

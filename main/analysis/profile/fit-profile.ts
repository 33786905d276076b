import { InputError } from '../../../common/errors.ts'
import { offThread } from '../../../common/worker/off-thread.ts'
import { isOverload } from '../../../instruments/reading.ts'
import type { ProfileFeature } from './find-feature.ts'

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
  if (positions.length !== values.length) {
    throw new InputError(`There are ${positions.length} positions but ${values.length} values.`)
  }

  const samples = positions
    .map((x, index) => ({ x, y: values[index] ?? Number.NaN }))
    .filter(({ x, y }) => Number.isFinite(x) && Number.isFinite(y) && !isOverload(y))
    .sort((a, b) => a.x - b.x)

  const { findFeature } = await import('./find-feature.ts')
  return findFeature(samples) ?? NO_FEATURE
}

import { normalFrom, seededRandom } from '../../common/random.ts'

/** A seeded source of standard normal numbers. */
export function normalNoise(...keys) {
  const random = seededRandom('normal noise', ...keys)
  return () => normalFrom(random)
}

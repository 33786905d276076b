import { asObject, isJsonObject, type Json } from '../../common/json.ts'
import { isSecret, MASK } from '../../common/secret-names.ts'

/**
 * An earlier record of a lab, or of a part of one, without what is now known to be secret: by its
 * name, or because the `present` record masks it. The two then differ only if the lab does.
 */
export function withoutEarlierSecrets(earlier: string, present: string): string {
  return JSON.stringify(scrub(JSON.parse(earlier), JSON.parse(present)))
}

function scrub(earlier: Json, present: Json | undefined): Json {
  if (Array.isArray(earlier)) {
    return earlier.map((item, index) => scrub(item, Array.isArray(present) ? present[index] : null))
  }
  if (isJsonObject(earlier)) {
    const now = asObject(present)
    const kept = Object.entries(earlier).filter(([key, item]) => key in now || !isSecret(key, item))
    return Object.fromEntries(kept.map(([key, item]) => [key, scrub(item ?? null, now[key])]))
  }
  return typeof present === 'string' && masks(present, String(earlier)) ? present : earlier
}

/** Whether `masked` is `text` with some parts hidden. */
function masks(masked: string, text: string): boolean {
  if (!masked.includes(MASK)) return false

  const parts = masked.split(MASK).map((part) => part.replace(/[^\w\s]/g, '\\$&'))
  return new RegExp(`^${parts.join('.+')}$`, 's').test(text)
}

/** Secrets that someone wrote into the lab file never reach a page, and a page adds none. */
import { isDeepStrictEqual } from 'node:util'
import { InputError } from '../../../common/errors.ts'
import { asObject, isJsonObject, type Json } from '../../../common/json.ts'
import { isSecret, MASK } from '../../../common/secret-names.ts'
import { flagIn, isLogin, replaceSecretsWithin } from '../../../common/secrets.ts'
import { isInKeychain } from '../../assistant/models/keychain.ts'
import { replaceMarked } from '../file/secret-options.ts'

/** `${NAME}`, perhaps after a scheme such as `Bearer`, or after a user's name. */
const REFERENCE = /^(\w+ |[^:]*:)?\$\{\w+\}$/

/** Any name at all may hold a secret in these. */
const OPAQUE = /^(env|headers)$/i

/** Decides what is hidden: by a value's name and the name of what holds it, or by a driver's mark. */
type Rule = {
  named(name: string, holder: string, value: string): boolean
  marked(secret: Json): Json
}

const EVERYTHING: Rule = { named: () => true, marked: (secret) => secret }

/** What a page may not see. */
const POSSIBLE: Rule = {
  named: (name, holder, value) => {
    return isSecret(name, value) || OPAQUE.test(holder) || isLogin(name, value)
  },
  marked: (secret) => hide(secret, EVERYTHING),
}

/** What a page may not add. A marked list or record, such as `headers`, also holds plain settings. */
const CERTAIN: Rule = {
  named: (name, _holder, value) => isSecret(name, value),
  marked: (secret) => (typeof secret === 'object' ? secret : hide(secret, EVERYTHING)),
}

export function masked(value: Json): Json {
  return hide(value, POSSIBLE)
}

/** What a form sent back, with each mask that it left alone replaced by what the file has there. */
export function unmasked(sent: Json, written: Json | undefined): Json {
  return restore(sent, written ?? null, masked(written ?? null), hide(sent, CERTAIN), 'It')
}

function hide(value: Json, rule: Rule, name = '', holder = ''): Json {
  if (Array.isArray(value)) {
    // On a command line, a value is named by the flag before it.
    return value.map((item, index) => hide(item, rule, flagIn(value[index - 1]) || name, name))
  }
  if (isJsonObject(value)) {
    const entries = Object.entries(asObject(replaceMarked(value, rule.marked)))
    return Object.fromEntries(entries.map(([key, it]) => [key, hide(it ?? null, rule, key, name)]))
  }

  if (value === null || value === '' || isReference(String(value))) return value
  if (rule.named(name, holder, String(value))) return MASK
  if (typeof value !== 'string') return value

  return replaceSecretsWithin(value, (secret) => (isReference(secret) ? secret : MASK))
}

function restore(sent: Json, written: Json, shown: Json, hidden: Json, name: string): Json {
  if (isDeepStrictEqual(sent, shown)) return written

  const within = (item: Json | undefined, key: string, label: string) =>
    restore(item ?? null, partOf(written, key), partOf(shown, key), partOf(hidden, key), label)

  if (Array.isArray(sent)) return sent.map((item, index) => within(item, String(index), name))
  if (isJsonObject(sent)) {
    const given = Object.entries(sent).filter(([, item]) => item !== undefined)
    return Object.fromEntries(given.map(([key, item]) => [key, within(item, key, key)]))
  }

  if (String(sent).includes(MASK)) {
    throw new InputError(`${name} has a hidden part, which can't be kept if the rest changes.`)
  }
  if (sent !== hidden) {
    throw new InputError(
      `${name} holds a secret, which doesn't belong in the lab file. Put it in an environment ` +
        `variable, and write \${NAME} in its place.`,
    )
  }
  return sent
}

function partOf(value: Json, key: string): Json {
  if (Array.isArray(value)) return value[Number(key)] ?? null
  return isJsonObject(value) && Object.hasOwn(value, key) ? (value[key] ?? null) : null
}

function isReference(text: string): boolean {
  return REFERENCE.test(text) || isInKeychain(text)
}

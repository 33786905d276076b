/** A server may repeat a secret that it was given, in a result, an error or a log line. */
import { isJsonObject, type Json } from './json.ts'
import { isSecret, SECRET_ENDING } from './secret-names.ts'

export type Setting = readonly [name: string, value: string]
export type Hide = (text: string) => string

/** Such as `?token=abc`, `--key=abc` or `Authorization: Bearer abc`. */
const NAMED_WITHIN = new RegExp(
  String.raw`(?<![\w-])([\w-]*(?:${SECRET_ENDING}))(=|: ?(?!//))((?:Bearer |Basic |Token )?[^&\s]+)`,
  'gi',
)

/** An address's `user:password`. */
const LOGIN_WITHIN = /(?<=:\/\/)[^/]*(?=@)/g

/** As in curl's `-u user:password`, but not Python's `-u C:\server.py`. */
const LOGIN_ARGUMENTS = /^(-u|--user) [^:/\\]{2,}:[^/]/

/** As in "Bearer abc", of which only the second word is secret. */
const SCHEME = /^[a-z-]+ +(?=\S{6,}$)/i

/** As in "session=abc" or "user:abc", whose end may be repeated alone. */
const LEAD_IN = /^[\w.-]+[=:](?!=)/

/** Hiding a shorter word would blot out ordinary text. */
const SHORTEST_SECRET = 6

/** Takes out of a text each setting that is named like a secret, and the secrets within the rest. */
export function secretHider(settings: readonly Setting[]): Hide {
  const secrets = settings
    .flatMap(([name, value]) => (isSecretSetting(name, value) ? value : secretsWithin(value)))
    .map((secret) => secret.replace(SCHEME, ''))
    .flatMap((secret) => [secret, secret.replace(LEAD_IN, '')])
    .filter((secret) => secret.length >= SHORTEST_SECRET)
    .flatMap(spellingsOf)

  // A secret that holds another goes first, or only that part of it would be hidden.
  const longestFirst = [...new Set(secrets)].sort((a, b) => b.length - a.length)
  return (text) => longestFirst.reduce((rest, secret) => rest.replaceAll(secret, '[hidden]'), text)
}

/** A program's arguments, each named by the flag before it. */
export function settingsOfArguments(args: readonly string[]): Setting[] {
  return args.map((arg, index) => {
    const [, flag, joined] = /^(--?[\w-]+)=(.*)$/.exec(arg) ?? []
    return flag && joined ? [flag, joined] : [flagIn(args[index - 1]), arg]
  })
}

export function flagIn(argument: Json | undefined): string {
  return typeof argument === 'string' && /^--?[\w-]+$/.test(argument) ? argument : ''
}

export function isLogin(flag: string, value: string): boolean {
  return LOGIN_ARGUMENTS.test(`${flag} ${value}`)
}

/** Changes the secrets that stand inside a longer text, such as an address or a header's line. */
export function replaceSecretsWithin(text: string, replace: (secret: string) => string): string {
  return replaceNamed(
    text.replace(LOGIN_WITHIN, (login) => replace(login)),
    replace,
  )
}

function replaceNamed(text: string, replace: (secret: string) => string): string {
  return text.replace(NAMED_WITHIN, (_, name: string, sign: string, value: string) => {
    // A bare colon may join the parts of a PV's name, as in `BL1:PIN:current`.
    const isHidden = isSecret(name, sign === ':' ? null : value)
    return name + sign + (isHidden ? replace(value) : replaceNamed(value, replace))
  })
}

/** The environment for a program that needs most of it, and none of its keys. */
export function environmentWithoutKeys(): NodeJS.ProcessEnv {
  const kept = Object.entries(process.env).filter(([name, value]) => !isSecret(name, value))
  return Object.fromEntries(kept)
}

function isSecretSetting(name: string, value: string): boolean {
  return isSecret(name, value) || isLogin(name, value)
}

function secretsWithin(text: string): string[] {
  const secrets: string[] = []

  replaceSecretsWithin(text, (secret) => {
    secrets.push(secret)
    return secret
  })
  return secrets
}

/** As it was given, and as it stands in an address or in JSON, where PHP also escapes a slash. */
function spellingsOf(secret: string): string[] {
  const plain = [secret, percentDecoded(secret)]
  const inJson = plain.map((each) => JSON.stringify(each).slice(1, -1))

  return [
    ...plain,
    ...plain.map((each) => encodeURIComponent(each.toWellFormed())),
    ...inJson,
    ...inJson.map((each) => each.replaceAll('/', '\\/')),
  ]
}

function percentDecoded(text: string): string {
  try {
    return decodeURIComponent(text)
  } catch {
    return text
  }
}

export function hideIn(value: Json, hide: Hide): Json {
  if (typeof value === 'string') return hide(value)
  if (Array.isArray(value)) return value.map((item) => hideIn(item, hide))
  if (!isJsonObject(value)) return value

  const entries = Object.entries(value).map(([key, item]) => [key, hideIn(item ?? null, hide)])
  return Object.fromEntries(entries)
}

/** Cuts between words, because half a secret would not be known for one. */
export function startOf(text: string, most: number): string {
  if (text.length <= most) return text
  return `${text.slice(0, most).replace(/[\w+/=.~%\\-]*$/, '')}…`
}

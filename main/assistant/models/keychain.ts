import { ModelFailure } from './model-failure.ts'

/** Where a shell, such as the desktop app, keeps keys out of the lab file. */
export interface Keychain {
  /** Undefined if there is no such key, or it can't be unlocked. */
  get(name: string): Promise<string | undefined>
  set(name: string, key: string): Promise<void>
  delete(name: string): Promise<void>
}

const REFERENCE = /^keychain:([A-Za-z_]\w*)$/

/** Whether an `apiKey` only names a key, as in `keychain:OPENAI_KEY_3FA9C1`. */
export function isInKeychain(apiKey: string): boolean {
  return REFERENCE.test(apiKey)
}

export function keychainName(apiKey: string | undefined): string | undefined {
  return REFERENCE.exec(apiKey ?? '')?.[1]
}

/** The key itself. Where the keychain is out of reach, a variable of the same name stands in. */
export async function unlock(name: string, keychain: Keychain | undefined): Promise<string> {
  const key = (await keychain?.get(name)) ?? process.env[name]
  if (key) return key

  const advice = keychain
    ? "Its key isn't in this computer's keychain. Enter it again under Setup, or set"
    : 'Its key is in the system keychain, which only the desktop app can read. Open the app, or set'
  throw new ModelFailure(`${advice} the environment variable ${name} to the key.`, {
    transient: false,
  })
}

/** Settings that every service on the web has. One that fetch refuses is quoted in its error. */
import { z } from 'zod'

/** `advice` says where a key belongs, for an address that holds one. */
export function webAddress(advice: string) {
  return z
    .url({ protocol: /^https?$/, error: 'Write an address that begins with http:// or https://.' })
    .refine((url) => {
      const { username, password } = URL.parse(url) ?? {}
      return !username && !password
    }, `An address takes no user or password. ${advice}`)
}

export const ServiceAddress = webAddress('Put the key in "apiKey".')

export const AddressWithHeaders = webAddress('Give an Authorization header under "headers".')

export const Headers = z.record(
  z.string().regex(/^[\w!#$%&'*+.^`|~-]+$/, "A header's name holds no spaces and no colon."),
  z
    .string()
    .trim()
    .refine((text) => /^[\t -~]*$/.test(text), "A header's value is one line of ASCII text."),
)

import { lookup } from 'node:dns/promises'
import { isIP, type LookupFunction } from 'node:net'
import { Agent, buildConnector } from 'undici'
import { InputError } from '../../../common/errors.ts'
import { mayConnect } from './addresses.ts'
import type { ReadConfig } from './settings.ts'

type Allowed = ReadConfig['allowPrivate']

/**
 * Makes every connection, a redirect's too, to addresses that it has just checked. So a name can't
 * pass as public and then lead somewhere else.
 */
export function guardedAgent(allowed: Allowed): Agent {
  const checkedLookup: LookupFunction = (host, _options, callback) => {
    addressesOf(host, allowed).then(
      (addresses) => callback(null, addresses),
      (error) => callback(error, []),
    )
  }
  // With autoSelectFamily, Node asks the lookup for all of a name's addresses.
  const connect = buildConnector({ lookup: checkedLookup, autoSelectFamily: true })

  return new Agent({
    connect(options, callback) {
      // Node looks up only names, so an address is checked here.
      const { hostname } = options
      if (!isIP(hostname) || mayConnect(hostname, hostname, allowed)) connect(options, callback)
      else callback(refusal(hostname, hostname), null)
    },
  })
}

/** Refuses a private host before anything is sent. One that can't be looked up here passes. */
export async function checkHost({ hostname }: URL, allowed: Allowed): Promise<void> {
  await addressesOf(hostname.replace(/^\[|\]$/g, ''), allowed).catch((error) => {
    if (error instanceof InputError) throw error
  })
}

async function addressesOf(host: string, allowed: Allowed) {
  const addresses = await lookup(host, { all: true })
  const barred = addresses.find(({ address }) => !mayConnect(host, address, allowed))
  if (barred) throw refusal(host, barred.address)
  return addresses
}

function refusal(host: string, address: string): InputError {
  const subject = host === address ? `${host} is` : `${host} is at ${address},`
  return new InputError(
    `${subject} a private address. The lab file's web.read.allowPrivate can allow it.`,
  )
}

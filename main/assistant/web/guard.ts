import { lookup } from 'node:dns/promises'
import { isIP, type LookupFunction } from 'node:net'
import ipaddr from 'ipaddr.js'
import { Agent, buildConnector } from 'undici'
import { InputError } from '../../../common/errors.ts'
import type { ReadConfig } from './settings.ts'

type Allowed = ReadConfig['allowPrivate']

type Address = ipaddr.IPv4 | ipaddr.IPv6

/** The only part of IPv6 that is routed on the internet. */
const GLOBAL_IPV6 = ipaddr.parseCIDR('2000::/3')
const NAT64 = ipaddr.parseCIDR('64:ff9b::/96')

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

export function isPublic(text: string): boolean {
  const address = unwrapped(text)
  return address.range() === 'unicast' && (address.kind() === 'ipv4' || isIn(address, GLOBAL_IPV6))
}

/** `address` is one that `host` stands for. */
export function mayConnect(host: string, address: string, allowed: Allowed) {
  if (allowed === true || isPublic(address)) return true

  return (allowed || []).some((entry) => {
    if (ipaddr.isValidCIDR(entry)) return isIn(unwrapped(address), ipaddr.parseCIDR(entry))
    if (ipaddr.isValid(entry)) return String(unwrapped(entry)) === String(unwrapped(address))
    return entry === host.replace(/\.$/, '')
  })
}

/** An IPv6 address that only carries an IPv4 one is judged as that. */
function unwrapped(text: string): Address {
  const address = ipaddr.process(text)
  return isIn(address, NAT64) ? ipaddr.fromByteArray(address.toByteArray().slice(-4)) : address
}

function isIn(address: Address, [base, bits]: [Address, number]): boolean {
  return address.kind() === base.kind() && address.match(base, bits)
}

/** Which addresses a page may be read from. */
import ipaddr from 'ipaddr.js'
import type { ReadConfig } from './settings.ts'

type Address = ipaddr.IPv4 | ipaddr.IPv6

/** The only part of IPv6 that is routed on the internet. */
const GLOBAL_IPV6 = ipaddr.parseCIDR('2000::/3')
const NAT64 = ipaddr.parseCIDR('64:ff9b::/96')

export function isPublic(text: string): boolean {
  const address = unwrapped(text)
  return address.range() === 'unicast' && (address.kind() === 'ipv4' || isIn(address, GLOBAL_IPV6))
}

/** `address` is one that `host` stands for. */
export function mayConnect(host: string, address: string, allowed: ReadConfig['allowPrivate']) {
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

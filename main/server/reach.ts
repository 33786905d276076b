/** Finding and joining an engine that another process hosts. */
import { get } from 'node:http'
import { createORPCClient } from '@orpc/client'
import { RPCLink } from '@orpc/client/fetch'
import { InputError } from '../../common/errors.ts'
import { type Choice, canonical, locate } from '../lab/locations.ts'
import { type Listing, listings } from './address-book.ts'
import type { Api } from './contract.ts'

const PATIENCE_MS = 10_000

export interface Reached extends Listing {
  readonly api: Api
}

/** A command's stay at an engine. One that another command hosts remains until it is over. */
export interface Visit extends Reached {
  leave(): void
}

/** The running engine of a lab or a database. Throws if it has another than was asked for. */
export async function findEngine(choice: Choice = {}): Promise<Reached | undefined> {
  const visit = await visitEngine(choice)
  visit?.leave()
  return visit
}

/** As `findEngine`, but stays. */
export async function visitEngine(choice: Choice): Promise<Visit | undefined> {
  for (const listing of listingsFor(choice)) {
    const leave = await attend(listing)
    if (!leave) continue

    const problem = conflict(listing, choice)
    if (!problem) return { ...listing, api: clientFor(listing.address), leave }

    leave()
    throw new InputError(problem)
  }

  return undefined
}

/** The engines that have the chosen database or the chosen lab file, in that order. */
export function listingsFor(choice: Choice): Listing[] {
  const { lab, database } = locate(choice)
  const all = listings()
  const others = all.filter((listing) => listing.database !== database)
  const usesLab = lab !== null && (choice.lab !== undefined || choice.db === undefined)

  return [
    ...all.filter((listing) => listing.database === database),
    ...others.filter((listing) => usesLab && listing.lab === canonical(lab)),
  ]
}

export function clientFor(address: string): Api {
  const url = new URL('/rpc', address)
  const link = new RPCLink({
    url,
    headers: credentials(address),
    // Node forgets the signal of a Request once that is collected, and a long stream outlives it.
    fetch: (request, init, { signal }) => fetch(request, { ...init, signal }),
  })
  return createORPCClient(link)
}

/** Resolves with the function that ends the stay, or undefined if the engine is gone or going. */
export function attend({ address, pid }: Listing): Promise<(() => void) | undefined> {
  return new Promise((resolve, reject) => {
    const request = get(new URL('/attend', address), {
      headers: credentials(address),
      agent: false,
    })
    const leave = () => void request.destroy()
    const deadline = setTimeout(() => {
      reject(new Error(`The running Fiducial (process ${pid}) doesn't answer.`))
      leave()
    }, PATIENCE_MS)

    request.on('error', () => resolve(undefined))
    request.on('close', () => clearTimeout(deadline))
    request.on('response', (response) => {
      clearTimeout(deadline)
      if (response.statusCode === 200) return resolve(leave)

      leave()
      resolve(undefined)
    })
  })
}

function conflict(listing: Listing, choice: Choice): string | undefined {
  const { lab, database } = locate(choice)
  const running = `Fiducial (process ${listing.pid}) is running ${listing.lab ?? 'the built-in lab'}`

  if (choice.db !== undefined && listing.database !== database) {
    return `${running} on ${listing.database}, not on ${database}. Use that database, or close it.`
  }
  if (choice.lab !== undefined && listing.lab !== (lab && canonical(lab))) {
    return `${running} on ${database}, not ${lab}. Use that lab or another database, or close it.`
  }
  return undefined
}

export function credentials(address: string): Record<string, string> {
  return { Authorization: `Bearer ${new URL(address).searchParams.get('token')}` }
}

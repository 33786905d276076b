import { messageOf } from '../../../common/errors.ts'
import { type Listing, listings } from '../../server/address-book.ts'
import { attend, clientFor, listingsFor } from '../../server/reach.ts'
import type { CommonOptions } from '../connection.ts'
import { EXIT } from '../exit-codes.ts'
import { print, printJson, toned } from '../output.ts'

type Stopped = Pick<Listing, 'lab' | 'database'> & { readonly problems: readonly string[] }

/** Never reads the lab file, which may be half edited, and never starts an engine. */
export async function stop(options: CommonOptions): Promise<number> {
  let engines = await stopAll(listingsFor(options))

  // Whoever types a bare `fiducial stop` in a hurry means whatever is moving.
  const isBare = options.lab === undefined && options.db === undefined
  if (engines.length === 0 && isBare) engines = await stopAll(listings())

  const problems = engines.flatMap((engine) => engine.problems)
  if (options.json) printJson({ stopped: engines.length > 0, problems, engines })
  else if (engines.length === 0) {
    print([isBare ? 'Nothing is running.' : 'That lab is not running.'])
  } else print(engines.flatMap(describe))

  return problems.length > 0 ? EXIT.failed : EXIT.completed
}

async function stopAll(engines: readonly Listing[]): Promise<Stopped[]> {
  return (await Promise.all(engines.map(stopOne))).flat()
}

async function stopOne(listing: Listing): Promise<Stopped[]> {
  const { lab, database } = listing
  let leave: (() => void) | undefined

  try {
    leave = await attend(listing)
    return leave ? [{ lab, database, ...(await clientFor(listing.address).stop()) }] : []
  } catch (error) {
    const problem = `${messageOf(error)} Use the instruments' own stop.`
    return [{ lab, database, problems: [problem] }]
  } finally {
    leave?.()
  }
}

function describe({ lab, problems }: Stopped) {
  const name = lab ?? 'the built-in lab'
  if (problems.length === 0) return [[`Stopped ${name}.`]]

  return [`Stop was not complete in ${name}:`, ...problems].map((line) => [toned('red', line)])
}

import { useEffect, useMemo, useState } from 'react'
import { messageOf } from '../../common/errors.ts'
import type { ListedPosition } from '../../main/executor/named-position.ts'
import { api } from '../engine/api.ts'
import { where } from '../engine/mirror.ts'
import { useEngine, useLab } from '../engine/state.ts'
import { quantity } from '../ui/wording.ts'

type Listing = { readonly positions: readonly ListedPosition[]; readonly problem?: string }

/** The named positions, fetched again when anybody changes one, or the lab changes under them. */
export function usePositions(): Listing {
  const lab = useLab()
  const calls = useEngine((engine) => engine.rows.calls)
  const [listing, setListing] = useState<Listing>({ positions: [] })

  const latestChange = useMemo(() => {
    return where(
      calls,
      ({ tool, status }) => status === 'succeeded' && tool.startsWith('position.'),
    )
  }, [calls]).at(-1)?.id

  useEffect(() => {
    const controller = new AbortController()
    api.positions(undefined, { signal: controller.signal }).then(
      (positions) => setListing({ positions }),
      (error: unknown) => {
        if (!controller.signal.aborted) setListing({ positions: [], problem: messageOf(error) })
      },
    )
    return () => controller.abort()
  }, [lab, latestChange])

  return listing
}

/** A parameter of another instrument than this one is named in full. */
export function describePosition({ values, units }: ListedPosition, instrument = ''): string {
  const own = `${instrument}.`
  const described = Object.entries(values).map(([id, value]) => {
    const name = id.startsWith(own) ? id.slice(own.length) : id
    return `${name} ${quantity(value, units[id] ?? '')}`.replaceAll(' ', '\u00a0')
  })
  return described.join(', ')
}

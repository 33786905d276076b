import { useEffect, useRef, useState } from 'react'
import type { Candidate, Findings } from '../../main/server/setup/contract.ts'
import type { Readbacks } from '../../main/tasks/live-events.ts'
import { api } from '../engine/api.ts'

type Trial = {
  /** While it is connecting. */
  readonly progress?: string
  readonly findings?: Findings
  readonly readbacks: Readbacks
}

const NONE: Trial = { readbacks: {} }

/** A connection to an instrument that is not in the lab yet, for as long as its form is open. */
export function useTrial() {
  const [trial, setTrial] = useState(NONE)
  const present = useRef<AbortController>(undefined)
  useEffect(() => () => present.current?.abort(), [])

  function end(): void {
    present.current?.abort()
    setTrial(NONE)
  }

  /** Resolves when the instrument has described itself, or throws why it hasn't. */
  function begin(candidate: Candidate): Promise<void> {
    end()
    const { promise, resolve, reject } = Promise.withResolvers<void>()
    present.current = new AbortController()
    const { signal } = present.current
    setTrial({ ...NONE, progress: 'Connecting…' })

    async function follow(): Promise<void> {
      for await (const event of await api.setup.trial(candidate, { signal })) {
        if (event.kind === 'progress') setTrial({ ...NONE, progress: event.text })
        else if (event.kind === 'found') setTrial({ ...NONE, findings: event.findings })
        else setTrial(({ findings }) => ({ findings, readbacks: event.readbacks }))
        if (event.kind === 'found') resolve()
      }
      throw new Error('The connection was ended from elsewhere. Try again.')
    }

    follow().catch((error: unknown) => {
      if (signal.aborted) return resolve()
      // What was found still stands, but its values are no longer known.
      setTrial(({ findings }) => ({ ...NONE, findings }))
      reject(error)
    })
    return promise
  }

  return { ...trial, begin, end }
}

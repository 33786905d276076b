import { useState } from 'react'
import { messageOf } from '../../common/errors.ts'

/** Something that the operator asks for, with the reason to show beside it if it goes wrong. */
export function useRequest() {
  const [pending, setPending] = useState(false)
  const [problem, setProblem] = useState<string>()

  async function attempt(work: () => Promise<unknown>): Promise<void> {
    setPending(true)
    setProblem(undefined)
    try {
      await work()
    } catch (error) {
      setProblem(messageOf(error))
    } finally {
      setPending(false)
    }
  }

  return { attempt, pending, problem, dismiss: () => setProblem(undefined) }
}

import type { Value } from '../../../instruments/contract.ts'
import type { RunPolicy } from '../../store/run-policy.ts'
import type { Services } from '../services.ts'

/** The run that a lease is for, as far as the lease needs to know it. */
export interface Tenant {
  readonly id: number
  /** The run at the top of its family. */
  readonly root: number
  /** The run itself, and those whose grants it may use. They share its readbacks. */
  readonly sponsors: readonly { readonly run: number }[]
  readonly policy: RunPolicy
  readonly services: Services
  readonly halted: AbortSignal
  readonly children: ReadonlySet<unknown>
  readonly conditions: { isExpected(parameter: string, value: Value): boolean }
  /** Shows the run as `queued` until another has let go of its instruments. */
  whileQueued(wait: Promise<void>): Promise<void>
}

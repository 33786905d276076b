/** What a run would cost, for a form to show while it is being filled in. */
import { InputError } from '../../common/errors.ts'
import type { Estimate } from './declaration.ts'
import type { Services } from './services.ts'

/** `problems` has the reason for a refusal, which leaves no figures. Any other run can be started. */
export type Costing = Estimate & { readonly isRefused: boolean }

const UNKNOWN = { images: null, seconds: null, bytes: null, problems: [], lines: [] }

/** Checks all that starting would. It makes no run, and at most reads the instruments. */
export async function costOf(services: Services, name: string, raw: unknown, folder?: string) {
  try {
    const { workflow, input } = await services.admit(name, raw, folder ?? services.lab.folder)
    const estimate = (await workflow.estimate?.(input, services)) ?? []
    const stated = Array.isArray(estimate) ? { ...UNKNOWN, lines: estimate } : estimate
    return { ...stated, isRefused: false } satisfies Costing
  } catch (error) {
    if (!(error instanceof InputError)) throw error
    return { ...UNKNOWN, problems: [error.message], isRefused: true } satisfies Costing
  }
}

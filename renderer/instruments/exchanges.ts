import { valueAt } from '../../common/json.ts'
import type { Run } from '../../main/store/records.ts'
import { type Table, where } from '../engine/mirror.ts'
import { isManual } from '../runs/run-kinds.ts'

export type Exchange = { readonly run: Run; readonly command: string; readonly reply?: string }

const MOST_SHOWN = 200

/** A terminal's transcript is the record of its calls, so it is the same after a restart. */
export function exchangesOf(runs: Table<Run>, tool: string): Exchange[] {
  return where(runs, (run) => isManual(run) && valueAt(run.input, 'tool') === tool)
    .slice(-MOST_SHOWN)
    .map((run) => {
      const command = String(valueAt(run.input, 'input.command'))
      const reply = valueAt(run.result, 'reply')
      return { run, command, reply: typeof reply === 'string' ? reply : undefined }
    })
}

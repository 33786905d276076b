/** The commands that take data home. They read the database, and connect to no instrument. */
import type { ExportFormat } from '../../../common/export-formats.ts'
import { countedWithCommas } from '../../../common/text/counted.ts'
import { damageLines } from '../../../common/text/damage-lines.ts'
import { type Choice, locate, resolvePath } from '../../lab/locations.ts'
import { findEngine } from '../../server/reach.ts'
import type { Damage } from '../../store/frame-table.ts'
import type { CommonOptions } from '../connection.ts'
import { EXIT } from '../exit-codes.ts'
import { print, printJson, tell } from '../output.ts'
import { SIGNALS } from '../signals.ts'

type Options = CommonOptions & { readonly out: string; readonly format?: ExportFormat }

export async function exportCommand(run: number, options: Options): Promise<number> {
  const { exportRun } = await import('../../export/export-run.ts')
  exitAtSignal()
  const { out, format } = options
  const made = await exportRun(await databaseOf(options), run, resolvePath(out), { format })

  const unfinished = made.status === 'completed' ? '' : `, unfinished (${made.status}),`
  return conclude(made, options, [
    `Run ${run}${unfinished} is in ${made.folder}`,
    ...(made.format === 'frames' ? [] : [`  stacks        ${made.stacks.length}`]),
    `  frames        ${made.frames}`,
    ...(made.missing > 0 ? [`  missing       ${countedWithCommas(made.missing, 'plane')}`] : []),
    `  measurements  ${made.measurements}`,
    `  report        ${made.report}`,
  ])
}

export async function backup(options: Options): Promise<number> {
  const { backUp } = await import('../../export/backup.ts')
  exitAtSignal()
  const made = await backUp(await databaseOf(options), resolvePath(options.out))

  return conclude(made, options, [
    `Copied and checked: ${made.database} (${(made.bytes / 1e6).toFixed(1)} MB)`,
    ...(made.frames ? [`Its frames, which must stay beside it: ${made.frames}`] : []),
    ...(made.notebook ? [`Its notebook: ${made.notebook}`] : []),
  ])
}

/** A script must not take a copy that lacks frames for a whole one. */
function conclude(
  made: { damaged: readonly Damage[] },
  { json }: Options,
  lines: string[],
): number {
  if (json) printJson(made)
  else print(lines)
  if (made.damaged.length === 0) return EXIT.completed

  tell(
    `${countedWithCommas(made.damaged.length, 'frame')} could not be read. The rest is whole.`,
    'red',
  )
  for (const line of damageLines(made.damaged.map(({ reason }) => reason))) tell(line, 'red')
  return EXIT.failed
}

/** With no `--db`, the one that the lab's running engine has, as for every other command. */
async function databaseOf(choice: Choice): Promise<string> {
  const running = choice.db === undefined ? await findEngine(choice) : undefined
  return (running ?? locate(choice)).database
}

/** A signal alone would end the process with no exit event, at which a draft is removed. */
function exitAtSignal(): void {
  for (const signal of SIGNALS) process.on(signal, () => process.exit(EXIT.stopped))
}

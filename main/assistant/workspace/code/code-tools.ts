import { z } from 'zod'
import { InputError } from '../../../../common/errors.ts'
import { form } from '../../../../common/form-hints.ts'
import { counted } from '../../../../common/text/counted.ts'
import { defineTool, MINUTE_MS, type Plan, type Tool } from '../../../executor/tool.ts'
import type { WorkspaceConfig } from '../settings.ts'
import type { Workspaces } from '../workspaces.ts'
import { picturesIn, putFrame, takePictures } from './exchange.ts'
import { findPython, type Python, pythonProgram } from './python.ts'
import { type Program, runProgram } from './run-program.ts'
import type { Sandbox } from './sandbox.ts'

const IS_WINDOWS = process.platform === 'win32'

const OPT_IN = 'write `workspace: { sandbox: auto }` in a lab file that is not read-only'

const REMEDY =
  process.platform === 'linux'
    ? `Install bubblewrap (apt install bubblewrap) and allow it user namespaces. To run code with all your rights instead, ${OPT_IN}.`
    : `To run code with all your rights, ${OPT_IN}.`

/** For frames to go in and pictures to come back. The code's own time is limited apart. */
const EXCHANGE_MS = 10 * MINUTE_MS

const FrameId = z
  .int()
  .positive()
  .meta(form({ names: 'frame' }))

const Options = z.strictObject({
  frames: z
    .array(FrameId)
    .max(100)
    .default([])
    .describe(
      'Each is first written to frames/ID.npy, as (rows, columns) or (channels, rows, columns), ' +
        'with its channels and geometry in frames/ID.json',
    ),
  requireSandbox: z.boolean().optional().describe('Refuse to run where there is no sandbox'),
})

type Job = {
  readonly input: z.infer<typeof Options>
  /** What is run, in words. */
  readonly subject: string
  readonly program: Program
  /** The folders that it must be able to read. */
  readonly needs: readonly string[]
}

const MOST_CHARACTERS = 30_000

/** All that draws nothing, moves the cursor or reorders text, but tab and line feed. */
const UNSEEN = /[^\P{Cc}\t\n]|[\p{Cf}\p{Cs}\p{Zl}\p{Zp}\p{Default_Ignorable_Code_Point}]/u

/** Code that reads on any screen as it will run. */
const SourceText = z
  .string()
  .max(MOST_CHARACTERS)
  .overwrite((text) => text.replace(/^\uFEFF/, '').replaceAll('\r\n', '\n'))
  .superRefine((text, context) => {
    const message = text.trim() === '' ? 'is empty' : unseenIn(text)
    if (message) context.addIssue({ code: 'custom', message })
  })
  .meta(form({ multiline: true }))

export function codeTools(
  { python: interpreter, sandbox: policy, timeoutMs }: WorkspaceConfig,
  workspaces: Workspaces,
  sandbox: Sandbox,
): Tool[] {
  const isAlwaysSandboxed = policy === 'required'
  const common = { effect: 'act', runsCode: true, isClerical: isAlwaysSandboxed } as const
  let python: Python | undefined

  /** An approval binds to `sent`, so a call that was shown as sandboxed can run in no other way. */
  async function planJob({ input, subject, program, needs }: Job): Promise<Plan> {
    const obstacle = await sandbox.whyUnavailable()
    if (obstacle && (input.requireSandbox || isAlwaysSandboxed)) {
      const remedy = isAlwaysSandboxed ? ` ${REMEDY}` : ''
      throw new InputError(`This code may run only in the sandbox, and ${obstacle}.${remedy}`)
    }

    return {
      sent: { ...input, requireSandbox: !obstacle },
      summary: `Run ${subject} ${obstacle ? `without a sandbox: ${obstacle}` : 'in the sandbox'}`,
      moves: [],
      timeoutMs: timeoutMs + EXCHANGE_MS,
      async run(context) {
        const folder = await workspaces.of(context)
        for (const id of input.frames) await putFrame(context, folder, id)
        const before = await picturesIn(folder)

        const confined = obstacle ? program : sandbox.around(program, folder, needs)
        const output = await runProgram(confined, { folder, timeoutMs, signal: context.signal })
        return { output, ...(await takePictures(context, folder, before)) }
      },
    }
  }

  const runPython = defineTool({
    ...common,
    name: 'run_python',
    description:
      'Runs Python afresh in the workspace, and returns what it prints, its matplotlib figures ' +
      'and the PNG files that it saves. For analysis: never use it to reach an instrument.',
    instruments: [],
    input: z.strictObject({ code: SourceText, ...Options.shape }),

    async plan(input) {
      python ??= await findPython(interpreter)
      const program = pythonProgram(python, input.code)
      const subject = `${countLines(input.code)} of Python`
      return planJob({ input, subject, program, needs: python.folders })
    },
  })

  const runCommand = defineTool({
    ...common,
    name: 'run_command',
    description: `Runs a command in the workspace with ${IS_WINDOWS ? 'cmd.exe' : 'sh'}, and returns what it prints.`,
    instruments: [],
    input: z.strictObject({ command: SourceText, ...Options.shape }),

    plan(input) {
      const subject = `a command of ${countLines(input.command)}`
      return planJob({ input, subject, program: shellProgram(input.command), needs: [] })
    },
  })

  return [runPython, runCommand]
}

function shellProgram(command: string): Program {
  if (!IS_WINDOWS) return { command: ['/bin/sh', '-c', '--', command] }

  if (command.trim().includes('\n')) {
    throw new InputError('cmd.exe takes one line: join them with &&.')
  }
  const shell = process.env.ComSpec ?? 'cmd.exe'
  return { command: [shell, '/d', '/s', '/c', `"${command.trim()}"`], isVerbatim: true }
}

function countLines(code: string): string {
  return counted(code.trimEnd().split('\n').length, 'line')
}

function unseenIn(text: string): string | undefined {
  const found = UNSEEN.exec(text)
  if (!found) return undefined

  const line = text.slice(0, found.index).split('\n').length
  const point = found[0].codePointAt(0)?.toString(16).toUpperCase().padStart(4, '0')
  return `line ${line} has the invisible character U+${point}. Remove it, or write it as an escape`
}

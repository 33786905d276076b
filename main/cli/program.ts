import { Command, InvalidArgumentError, Option } from 'commander'
import { EXPORT_FORMATS } from '../../common/export-formats.ts'
import { packageVersion } from '../../common/own-package.ts'
import { harmless } from '../../common/text/harmless.ts'
import type { CommonOptions } from './connection.ts'

const INPUT_HELP = 'JSON or YAML text, or @file'

/** Each command's module is loaded only when it is the one asked for. */
export function createProgram(): Command {
  const program = new Command('fiducial')
    .description('Runs experiments at scientific instruments. With no command, opens the app.')
    .version(packageVersion())
    .option('--lab <file>', 'the lab file (default: your saved lab, or a simulated one)', parsePath)
    .option('--db <file>', 'the database (default: one for each lab)', parsePath)
    .option('--json', 'print one JSON value; progress goes to standard error')
    .configureHelp({ showGlobalOptions: true })
    .configureOutput({ outputError: (text, write) => write(harmless(text)) })
    .helpCommand(true)
    .exitOverride()

  addServerCommands(program)
  addLabCommands(program)
  addRunCommands(program)
  addHaltCommands(program)
  addRecordCommands(program)
  addSkillCommands(program)
  return program
}

function addServerCommands(program: Command): void {
  program
    .command('desktop', { isDefault: true, hidden: true })
    .allowExcessArguments()
    .action(async (_, command: Command) => {
      if (command.args.length > 0) return unknownCommand(program, command.args[0] ?? '')

      const { openDesktop } = await import('./desktop.ts')
      await openDesktop(common(program), async () => {
        const { serve } = await import('./commands/serve.ts')
        finish(await serve(common(program)))
      })
    })

  program
    .command('serve')
    .description('serve the console for a browser')
    .option('--host <host>', 'where to listen; 0.0.0.0 is the whole network (default: 127.0.0.1)')
    .option('--port <number>', 'the port (default: the last one, or any that is free)', parsePort)
    .option('--view-host <host>', 'also serve a view-only console there, such as 0.0.0.0')
    .option('--view-port <number>', 'the port of the view-only console', parsePort)
    .action(async (options) => {
      const { serve } = await import('./commands/serve.ts')
      finish(await serve({ ...common(program), ...options }))
    })

  program
    .command('mcp')
    .description("serve the lab's tools and workflows to an MCP client, over stdio")
    .action(async () => {
      const { mcp } = await import('./commands/mcp.ts')
      finish(await mcp(common(program)))
    })
}

function addLabCommands(program: Command): void {
  program
    .command('check')
    .description('validate the lab file and connect to everything in it, moving nothing')
    .action(async () => {
      const { check } = await import('./commands/check.ts')
      finish(await check(common(program)))
    })

  program
    .command('tools')
    .description('list the tools and workflows, with their inputs')
    .action(async () => {
      const { tools } = await import('./commands/inspect.ts')
      await tools(common(program))
    })

  program
    .command('release')
    .description('hand an instrument to its own software, until it is taken back')
    .argument('<instrument>', 'its name in the lab file')
    .option('--as-is', 'without setting its safe state first')
    .option('--yes', 'agree to what the safe state and the interlocks lose meanwhile')
    .action(async (instrument, options) => {
      const { release } = await import('./commands/release.ts')
      await release(instrument, { ...common(program), ...options })
    })

  program
    .command('take-back')
    .description('connect to a released instrument again, moving nothing')
    .argument('<instrument>', 'its name in the lab file')
    .action(async (instrument) => {
      const { takeBack } = await import('./commands/release.ts')
      await takeBack(instrument, common(program))
    })
}

function addRunCommands(program: Command): void {
  program
    .command('call')
    .description('make one tool call as the operator')
    .argument('<tool>', 'such as scope.set')
    .option('--input <json>', INPUT_HELP)
    .action(async (tool, options) => {
      const { call } = await import('./commands/operate.ts')
      finish(await call(tool, { ...common(program), ...options }))
    })

  program
    .command('run')
    .description('run a workflow')
    .argument('<workflow>', 'such as scan')
    .option('--input <json>', INPUT_HELP)
    .option('--queue', 'line it up behind the other runs, and leave it there')
    .option('--export <folder>', 'when it ends, export it into a new or empty folder', parsePath)
    .addOption(formatOption('ome-tiff if it has stacks'))
    .addOption(approveOption())
    .action(async (workflow, options) => {
      const { run } = await import('./commands/operate.ts')
      finish(await run(workflow, { ...common(program), ...options }))
    })

  program
    .command('resume')
    .description('resume a run')
    .argument('[run]', 'its number (default: the latest unfinished one)', parseId)
    .option('--from <checkpoint>', 'branch from a checkpoint that `show` lists', parseId)
    .addOption(approveOption())
    .addOption(askOr('--in-doubt', 'how a call in doubt ended', ['happened', 'retry', 'fail']))
    .addOption(askOr('--moved', 'what to do if things have moved meanwhile', ['restore', 'keep']))
    .option('--answer <text>', 'the answer to a question that the run asked in words')
    .action(async (id, options) => {
      const { resume } = await import('./commands/operate.ts')
      finish(await resume(id, { ...common(program), ...options }))
    })
}

function addHaltCommands(program: Command): void {
  program
    .command('stop')
    .description('stop everything that is running')
    .action(async () => {
      const { stop } = await import('./commands/stop.ts')
      finish(await stop(common(program)))
    })

  program
    .command('cancel')
    .description('give a run up for good')
    .argument('<run>', 'its number', parseId)
    .action(async (id) => {
      const { cancel } = await import('./commands/operate.ts')
      await cancel(id, common(program))
    })

  program
    .command('site')
    .description('move or drop a site of a paused survey')
    .argument('<run>', 'its number', parseId)
    .argument('<site>', 'its name, or its number from 1')
    .option('--here', 'move it to where the stage and the focus are now')
    .option('--keep-focus', 'with --here, leave its focus as it was')
    .option('--x <number>', 'move it to this x', parseNumber)
    .option('--y <number>', 'move it to this y', parseNumber)
    .option('--z <number>', 'give it this focus', parseNumber)
    .option('--drop', 'visit it no more')
    .option('--no-drop', 'bring it back')
    .action(async (id, site, change) => {
      const { amend } = await import('./commands/operate.ts')
      await amend(id, { site, ...change }, common(program))
    })

  program
    .command('withdraw')
    .description('take back a grant')
    .argument('<grant>', 'its number, as `grants` lists it', parseId)
    .action(async (id) => {
      const { withdraw } = await import('./commands/operate.ts')
      await withdraw(id, common(program))
    })
}

function addRecordCommands(program: Command): void {
  program
    .command('runs')
    .description('list the runs')
    .action(async () => {
      const { runs } = await import('./commands/inspect.ts')
      await runs(common(program))
    })

  program
    .command('grants')
    .description('list what runs have been granted to do without asking')
    .action(async () => {
      const { grants } = await import('./commands/inspect.ts')
      await grants(common(program))
    })

  program
    .command('show')
    .description('print a run with its messages, calls and checkpoints')
    .argument('<run>', 'its number', parseId)
    .action(async (id) => {
      const { show } = await import('./commands/inspect.ts')
      await show(id, common(program))
    })

  program
    .command('export')
    .description("write a run's frames, measurements, record and report into a folder")
    .argument('<run>', 'its number', parseId)
    .requiredOption('--out <folder>', 'a new or empty folder', parsePath)
    .addOption(formatOption('frames'))
    .action(async (id, options) => {
      const { exportCommand } = await import('./commands/export.ts')
      process.exitCode = await exportCommand(id, { ...common(program), ...options })
    })

  program
    .command('backup')
    .description('copy the database and its notebook, even while they are in use')
    .requiredOption('--out <file>', 'a new file', parsePath)
    .action(async (options) => {
      const { backup } = await import('./commands/export.ts')
      process.exitCode = await backup({ ...common(program), ...options })
    })
}

function addSkillCommands(program: Command): void {
  program
    .command('install-skills')
    .description('copy the bundled skills out for editing, keeping any that are there')
    .option('--destination <folder>', 'where to (default: your own skills folder)', parsePath)
    .action(async (options) => {
      const { install } = await import('./commands/install-skills.ts')
      await install({ ...common(program), ...options })
    })
}

function common(program: Command): CommonOptions {
  return program.opts<CommonOptions>()
}

function finish(code: number): void {
  process.exitCode = code
}

function unknownCommand(program: Command, word: string): never {
  const known = program.createHelp().visibleCommands(program)
  const names = known.map((command) => command.name()).join(', ')
  return program.error(`error: unknown command '${word}'. The commands are ${names}.`)
}

function approveOption(): Option {
  return askOr('--approve', 'how to answer approvals', ['all', 'none'])
}

function askOr(flag: string, description: string, choices: readonly string[]): Option {
  return new Option(`${flag} <choice>`, description).choices(['ask', ...choices]).default('ask')
}

function formatOption(byDefault: string): Option {
  const help = `a stack for each site, or a file for each frame (default: ${byDefault})`
  return new Option('--format <format>', help).choices(EXPORT_FORMATS)
}

function parseId(text: string): number {
  if (/^[1-9]\d{0,14}$/.test(text)) return Number(text)
  throw new InvalidArgumentError('Expected a whole number, from 1.')
}

function parseNumber(text: string): number {
  if (text.trim() !== '' && Number.isFinite(Number(text))) return Number(text)
  throw new InvalidArgumentError('Expected a number, such as -2.5.')
}

function parsePort(text: string): number {
  if (/^\d+$/.test(text) && Number(text) <= 65_535) return Number(text)
  throw new InvalidArgumentError('Expected a whole number, up to 65535.')
}

function parsePath(text: string): string {
  if (text.trim() !== '') return text
  throw new InvalidArgumentError("Expected a file's path.")
}

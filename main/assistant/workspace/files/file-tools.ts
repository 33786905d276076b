import { isUtf8 } from 'node:buffer'
import { join } from 'node:path'
import { z } from 'zod'
import { InputError } from '../../../../common/errors.ts'
import { form } from '../../../../common/form-hints.ts'
import { defineTool, MINUTE_MS, type Tool } from '../../../executor/tool.ts'
import type { Workspaces } from '../workspaces.ts'
import { readBytes, replaceFile } from './confined.ts'
import { entriesUnder } from './listing.ts'
import { FilePath, FolderPath, namesIn } from './workspace-path.ts'

const MOST_FILE_MIB = 8
const MOST_LISTED = 200
const PAGE_CHARACTERS = 12_000

const Text = z
  .string()
  .max(500_000)
  .meta(form({ multiline: true }))

const NO_INSTRUMENT = { moves: [], timeoutMs: 5 * MINUTE_MS }

export function fileTools(workspaces: Workspaces): Tool[] {
  return [listTool, readTool, writeTool, editTool].map((make) => make(workspaces))
}

function listTool(workspaces: Workspaces): Tool {
  return defineTool({
    name: 'workspace.list_files',
    description: "Lists the files in this run's own folder, its workspace.",
    effect: 'read',
    instruments: [],
    input: z.strictObject({ path: FolderPath.default('.') }),

    plan: async ({ path }) => ({
      ...NO_INSTRUMENT,
      sent: { path },
      summary: `List ${namesIn(path).join('/') || 'the workspace'}`,
      async run(context) {
        const workspace = await workspaces.of(context)
        const found = await entriesUnder(workspace, namesIn(path), MOST_LISTED)
        const entries = found
          .slice(0, MOST_LISTED)
          .map(({ path, kind, bytes }) => (kind === 'file' ? { path, bytes } : { path, kind }))
          .sort((a, b) => a.path.localeCompare(b.path))
        return { workspace, entries, ...(found.length > MOST_LISTED && { more: true }) }
      },
    }),
  })
}

function readTool(workspaces: Workspaces): Tool {
  return defineTool({
    name: 'workspace.read_file',
    description: 'Reads a text file in the workspace. If it gives `next`, go on from that offset.',
    effect: 'read',
    instruments: [],
    input: z.strictObject({ path: FilePath, offset: z.int().nonnegative().default(0) }),

    plan: async ({ path, offset }) => ({
      ...NO_INSTRUMENT,
      sent: { path, offset },
      summary: `Read ${path}`,
      async run(context) {
        const whole = (await readText(await workspaces.of(context), path)).replace(/^\uFEFF/, '')
        const text = whole.slice(offset, offset + PAGE_CHARACTERS).replace(/\p{Cs}$/u, '')
        const next = offset + text.length
        return { text, ...(next < whole.length && { next }) }
      },
    }),
  })
}

function writeTool(workspaces: Workspaces): Tool {
  return defineTool({
    name: 'workspace.write_file',
    description: 'Writes a text file in the workspace, replacing any of that name.',
    effect: 'act',
    isClerical: true,
    instruments: [],
    input: z.strictObject({ path: FilePath, text: Text }),

    plan: async ({ path, text }) => ({
      ...NO_INSTRUMENT,
      sent: { path, text },
      summary: `Write ${path} in the workspace`,
      run: async (context) => writeText(await workspaces.of(context), path, text),
    }),
  })
}

function editTool(workspaces: Workspaces): Tool {
  return defineTool({
    name: 'workspace.edit_file',
    description: 'Replaces a passage that occurs exactly once in a text file in the workspace.',
    effect: 'act',
    isClerical: true,
    instruments: [],
    input: z.strictObject({ path: FilePath, find: Text.min(1), replace: Text }),

    plan: async ({ path, find, replace }) => ({
      ...NO_INSTRUMENT,
      sent: { path, find, replace },
      summary: `Edit ${path} in the workspace`,
      async run(context) {
        const workspace = await workspaces.of(context)
        const text = await readText(workspace, path)
        return writeText(workspace, path, replaceOnce(text, find, replace))
      },
    }),
  })
}

/** A passage is found whichever line ends it was typed with, and the file keeps its own. */
function replaceOnce(text: string, find: string, replace: string): string {
  const lineEnd = text.includes('\r\n') ? '\r\n' : '\n'
  const asInFile = (typed: string) => typed.replace(/\r?\n/g, lineEnd)
  const passage = text.includes(asInFile(find)) ? asInFile(find) : find

  const at = text.indexOf(passage)
  if (at < 0) throw new InputError('That passage is not in the file. Nothing was changed.')
  if (text.includes(passage, at + 1)) {
    throw new InputError(
      'That passage occurs more than once: give more of it. Nothing was changed.',
    )
  }
  return text.slice(0, at) + asInFile(replace) + text.slice(at + passage.length)
}

async function readText(workspace: string, path: string): Promise<string> {
  const bytes = await readBytes(workspace, path, MOST_FILE_MIB)
  if (!isUtf8(bytes) || bytes.includes(0)) throw new InputError(`"${path}" is not UTF-8 text.`)
  return bytes.toString()
}

async function writeText(workspace: string, path: string, text: string) {
  await replaceFile(workspace, path, text)
  return { file: join(workspace, ...namesIn(path)), bytes: Buffer.byteLength(text) }
}

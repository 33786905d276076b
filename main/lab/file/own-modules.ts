/** The user's own drivers, tools, retrievers, recorders and workflows: modules that a lab file names. */

import { existsSync } from 'node:fs'
import { registerHooks } from 'node:module'
import { extname } from 'node:path'
import { pathToFileURL } from 'node:url'
import { messageOf } from '../../../common/errors.ts'
import type { Driver } from '../../../instruments/contract.ts'
import type { AssistedWorkflow } from '../../assistant/assisted-workflow.ts'
import type { Retriever } from '../../assistant/knowledge/documents/retriever.ts'
import type { LabTool } from '../../executor/tools/own-tool.ts'
import type { Recorder } from '../../export/traces/recorder.ts'
import type { Written } from '../../tasks/workflow.ts'

/** The members that each kind must have, with their types. */
const MEMBERS = {
  Driver: { options: 'object', connect: 'function' },
  Tool: { name: 'string', description: 'string', input: 'object', run: 'function' },
  Retriever: { name: 'string', search: 'function' },
  Recorder: { name: 'string', record: 'function' },
  Workflow: {
    name: 'string',
    description: 'string',
    version: 'number',
    input: 'object',
    state: 'object',
    title: 'function',
    grant: 'function',
    start: 'function',
    step: 'function',
  },
}

type Kinds = {
  Driver: Driver
  Tool: LabTool
  Retriever: Retriever
  Recorder: Recorder
  Workflow: Written<AssistedWorkflow>
}

export type OwnKind = keyof Kinds

let isHooked = false

export function isModulePath(name: string): boolean {
  return /\.m?[jt]s$/i.test(name)
}

/** The default export of a module. `refuse` puts a problem at its line of the lab file. */
export async function loadOwn<Kind extends OwnKind>(
  kind: Kind,
  path: string,
  refuse: (problem: string) => Error,
): Promise<Kinds[Kind]> {
  if (!existsSync(path)) throw refuse(`There is no file ${path}.`)
  offerPackage()

  const { default: exported } = await import(pathToFileURL(path).href).catch((error: unknown) => {
    throw refuse(`${path} doesn't load: ${messageOf(error)}`)
  })
  if (exported === undefined)
    throw refuse(`${path} must \`export default define${kind}({ ... })\`.`)

  const wrong = Object.entries(MEMBERS[kind]).find(([key, type]) => typeof exported?.[key] !== type)
  if (wrong) throw refuse(`The ${kind.toLowerCase()} in ${path} has no \`${wrong[0]}\`.`)
  return exported
}

/**
 * Makes `import ... from 'fiducial'` mean this very copy, with nothing installed beside the lab.
 * Another copy's errors would not be recognised, and a doubt would pass for a plain failure.
 */
function offerPackage(): void {
  if (isHooked) return
  isHooked = true

  const url = new URL(`../../index${extname(import.meta.url)}`, import.meta.url).href
  registerHooks({
    resolve: (specifier, context, next) =>
      next(specifier === 'fiducial' ? url : specifier, context),
  })
}

import type { Tool } from '../../executor/tool.ts'
import { calculateTool } from './calculate.ts'
import { codeTools } from './code/code-tools.ts'
import { Sandbox } from './code/sandbox.ts'
import { fileTools } from './files/file-tools.ts'
import type { WorkspaceConfig } from './settings.ts'
import { Workspaces } from './workspaces.ts'

/** `secrets` are the files and folders that sandboxed code must not see. Making these runs nothing. */
export function workspaceTools(
  config: WorkspaceConfig,
  database: string,
  secrets: readonly string[],
): Tool[] {
  const workspaces = new Workspaces(database)
  const sandbox = new Sandbox(config, secrets)
  return [...fileTools(workspaces), calculateTool, ...codeTools(config, workspaces, sandbox)]
}

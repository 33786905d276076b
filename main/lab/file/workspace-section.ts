import { type WorkspaceConfig, WorkspaceSection } from '../../assistant/workspace/settings.ts'
import { resolvePath } from '../locations.ts'

type Sections = {
  readonly workspace?: WorkspaceConfig | null | undefined
  readonly readOnly?: boolean | null | undefined
}

export function configureWorkspace(lab: Sections, folder: string): WorkspaceConfig {
  const { python, sandbox, timeoutMs, readable } = lab.workspace ?? WorkspaceSection.parse({})

  return {
    timeoutMs,
    python: /[\\/]/.test(python) ? resolvePath(python, folder) : python,
    readable: readable.map((path) => resolvePath(path, folder)),

    // Outside the sandbox, code could move an instrument.
    sandbox: lab.readOnly && sandbox === 'auto' ? 'required' : sandbox,
  }
}

import './setup.css'
import { Settings } from 'lucide-react'
import { lazy, Suspense } from 'react'
import { type Command, useCommands } from '../palette/commands.ts'
import { openSetup, type Page, useSetup } from './open-setup.ts'

const SetupSheet = lazy(async () => ({ default: (await import('./setup-sheet.tsx')).SetupSheet }))

const COMMANDS = [
  command('Setup', 'experiments'),
  command('Start a new experiment', 'experiments', true),
  command('Open an earlier experiment', 'experiments'),
  command('Add a model', 'models', true),
  command('Add an instrument', 'instruments', true),
  command('Add an MCP server', 'mcpServers', true),
  command('Add a limit', 'limits', true),
  command('Add a safe value', 'safeState', true),
  command('Open an example lab', 'labs'),
]

export function SetupButton() {
  const page = useSetup((setup) => setup.page)
  useCommands(COMMANDS)

  return (
    <>
      <button type="button" className="button quiet" onClick={() => openSetup('experiments')}>
        <Settings /> Setup
      </button>
      <Suspense>{page && <SetupSheet page={page} />}</Suspense>
    </>
  )
}

function command(title: string, page: Page, isAdding = false): Command {
  return { id: `setup:${title}`, title, group: 'Lab', run: () => openSetup(page, isAdding) }
}

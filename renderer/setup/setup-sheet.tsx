import { Tabs } from 'radix-ui'
import { useEffect } from 'react'
import type { LabFile } from '../../main/server/setup/contract.ts'
import { api } from '../engine/api.ts'
import { useEngine } from '../engine/state.ts'
import { useRequest } from '../engine/use-request.ts'
import { Boundary } from '../ui/boundary.tsx'
import { Dialog } from '../ui/dialog.tsx'
import { Problem } from '../ui/problem.tsx'
import { ExperimentsPage } from './experiments-page.tsx'
import { LabsPage } from './labs-page.tsx'
import { openSetup, type Page } from './open-setup.ts'
import { SectionPage } from './section-page.tsx'
import { useFetched } from './use-fetched.ts'

const TITLES: Readonly<Record<Page, string>> = {
  experiments: 'Experiments',
  models: 'Models',
  instruments: 'Instruments',
  mcpServers: 'MCP servers',
  limits: 'Limits',
  safeState: 'Safe state',
  labs: 'Example labs',
}

const askFile = () => api.setup.file()

export function SetupSheet({ page }: { page: Page }) {
  const file = useFetched(askFile)

  // Cancelling a change puts the file back.
  useEffect(
    () =>
      useEngine.subscribe(({ notices }, before) => {
        if (notices !== before.notices) void file.refresh()
      }),
    [file.refresh],
  )

  return (
    <Dialog title="Setup" wide onClose={() => openSetup(null)}>
      <Tabs.Root
        className="setup"
        orientation="vertical"
        value={page}
        onValueChange={(next) => openSetup(next as Page)}
      >
        <Tabs.List className="setup-pages" aria-label="Setup">
          {Object.entries(TITLES).map(([name, title]) => (
            <Tabs.Trigger key={name} value={name}>
              {title}
            </Tabs.Trigger>
          ))}
        </Tabs.List>

        <Tabs.Content key={page} className="setup-page stack" value={page} tabIndex={-1}>
          <Boundary>
            {page === 'experiments' && <ExperimentsPage />}
            {page === 'labs' && <LabsPage />}
            {page !== 'experiments' && page !== 'labs' && file.value && (
              <SectionPage section={page} file={file.value} refresh={file.refresh} />
            )}
          </Boundary>
        </Tabs.Content>

        <FileBar file={file.value} problem={file.problem} />
      </Tabs.Root>
    </Dialog>
  )
}

function FileBar({ file, problem }: { file: LabFile | undefined; problem: string | undefined }) {
  const isSaved = useEngine((engine) => Boolean(engine.lab?.file))
  const isWaiting = useEngine((engine) => Boolean(engine.notices['change-waiting']))
  const reloading = useRequest()
  const isStale = file?.isChanged && !isWaiting && !reloading.pending

  return (
    <div className="setup-file stack small">
      <Problem text={problem ?? reloading.problem} />
      <div className="row">
        <p className="grow muted">
          {file && !isSaved && 'This is the built-in lab. Your first change saves it as '}
          <code>{file?.file}</code>
          {isStale && <strong> has changed since the lab was opened.</strong>}
        </p>
        <button
          type="button"
          className={isStale ? 'button primary' : 'button'}
          aria-disabled={reloading.pending}
          onClick={() => reloading.attempt(() => api.setup.reload())}
        >
          Reload the lab file
        </button>
      </div>
    </div>
  )
}

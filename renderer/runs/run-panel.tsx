import './run-panel.css'
import { useEffect, useState } from 'react'
import type { Run } from '../../main/store/records.ts'
import { Blackboard } from '../agents/blackboard.tsx'
import { useCanOperate } from '../engine/state.ts'
import { useBoardWrites, useLatestCheckpoint } from '../engine/use-run-rows.ts'
import { ExportButton } from '../export/export-button.tsx'
import { FlowView } from '../flow/flow-view.tsx'
import { showRun, useScreen } from '../screen.ts'
import { SaveSkillButton } from '../skills/save-skill-button.tsx'
import type { View } from '../timeline/entries.ts'
import { Notes } from '../timeline/notes.tsx'
import { Timeline } from '../timeline/timeline.tsx'
import { TraceButton } from '../trace/trace-button.tsx'
import { withSymbols } from '../ui/wording.ts'
import { RunUsage } from '../usage/run-usage.tsx'
import { Grants } from './grants.tsx'
import { Progress } from './progress.tsx'
import { ResumeBar } from './resume-bar.tsx'
import { isHalted } from './run-kinds.ts'
import { RunTools } from './run-tools.tsx'
import { hasSites, SiteChanges } from './site-changes.tsx'
import { StatusOfRun } from './status-of-run.tsx'

export function RunPanel({ run }: { run: Run }) {
  const [view, setView] = useState<View>('All')
  const canOperate = useCanOperate()
  const sought = useScreen((screen) => screen.sought)
  const checkpoint = useLatestCheckpoint(run.id)
  const writes = useBoardWrites(run.id)
  const isAtStandstill = isHalted(run) || (run.status === 'waiting' && Boolean(checkpoint?.step))

  useEffect(() => {
    if (sought) setView('All')
  }, [sought])

  return (
    <>
      <section className="pane-bar run-heading" aria-label="Run on screen">
        <span className="muted figures">#{run.id}</span>
        <h2 className="truncate grow" title={run.title}>
          {withSymbols(run.title)}
        </h2>
        {run.parent !== null && (
          <button type="button" className="link small" onClick={() => showRun(run.parent)}>
            in #{run.parent}
          </button>
        )}
        <StatusOfRun run={run} />
        {run.status === 'completed' && <SaveSkillButton run={run.id} />}
        <TraceButton />
        <ExportButton run={run} />
      </section>
      {run.status !== 'completed' && <Progress run={run} checkpoint={checkpoint} />}
      <RunUsage run={run} />
      <RunTools run={run} view={view} onView={setView} />
      <Grants run={run} />
      {writes.length > 0 && <Blackboard writes={writes} />}

      {run.presentation.shownAs === 'flow' && <FlowView run={run} />}
      {view === 'Notes' ? <Notes run={run} /> : <Timeline key={view} run={run} view={view} />}
      {isAtStandstill && canOperate && hasSites(run) && (
        <SiteChanges key={`sites ${run.id}`} run={run} />
      )}
      {isHalted(run) && canOperate && <ResumeBar run={run} />}
    </>
  )
}

import './app.css'
import { Composer } from './composer/composer.tsx'
import { useCanOperate, useEngine } from './engine/state.ts'
import { FormSheet } from './forms/form-sheet.tsx'
import { ConnectionBanner } from './header/connection-banner.tsx'
import { Header } from './header/header.tsx'
import { InterlockBanner, UnsafeBanner } from './header/safety-banners.tsx'
import { InstrumentPanel } from './instruments/instrument-panel.tsx'
import { SerialPanel } from './instruments/serial-panel.tsx'
import { DataViews } from './map/data-views.tsx'
import { MemoryDialogs } from './memory/memory-dialogs.tsx'
import { Palette } from './palette/palette.tsx'
import { Panes } from './panes.tsx'
import { PlotFold } from './plots/plot-fold.tsx'
import { RunPlot } from './plots/run-plot.tsx'
import { StripCharts } from './plots/strip-charts.tsx'
import { Questions } from './questions/questions.tsx'
import { RunList } from './runs/run-list.tsx'
import { RunPanel } from './runs/run-panel.tsx'
import { Welcome } from './runs/welcome.tsx'
import { Alarms } from './schedules/alarms.tsx'
import { TasksDialog } from './schedules/tasks-dialog.tsx'
import { useRunOnScreen } from './screen.ts'
import { Notices } from './setup/notices.tsx'
import { SkillDialogs } from './skills/skill-dialogs.tsx'
import { TracePanel } from './trace/trace-panel.tsx'
import { Boundary } from './ui/boundary.tsx'
import { Viewer } from './viewer/viewer.tsx'

export function App() {
  const loaded = useEngine((engine) => engine.lab !== null)
  const database = useEngine((engine) => engine.lab?.database)

  return (
    <div className="app">
      <UnsafeBanner />
      {loaded && <Header />}
      <ConnectionBanner />
      <InterlockBanner />
      <Alarms />
      <Notices />
      {loaded && <FormSheet />}
      {loaded && <MemoryDialogs />}
      {loaded && <SkillDialogs />}
      {loaded && <TasksDialog />}
      {loaded && <Palette />}
      {loaded && <Workbench key={database} />}
    </div>
  )
}

function Workbench() {
  const run = useRunOnScreen()
  const canOperate = useCanOperate()

  return (
    <Panes>
      <aside className="pane lab-pane" aria-label="Lab">
        <Boundary>
          <InstrumentPanel />
          <RunList />
        </Boundary>
      </aside>

      <main className="pane data-pane">
        <Boundary>
          <DataViews run={run}>
            <Viewer run={run} />
          </DataViews>
          {run && (
            <PlotFold run={run}>
              <RunPlot run={run} />
            </PlotFold>
          )}
        </Boundary>
        <Boundary>
          {run && <TracePanel run={run} />}
          <StripCharts />
          <SerialPanel />
        </Boundary>
      </main>

      <aside className="pane run-pane" aria-label="Run">
        <Boundary key={run?.id}>{run ? <RunPanel run={run} /> : <Welcome />}</Boundary>
        <Boundary>
          <Questions />
          {canOperate && <Composer run={run} />}
        </Boundary>
      </aside>
    </Panes>
  )
}

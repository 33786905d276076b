import { useState } from 'react'
import type { JsonObject } from '../../common/json.ts'
import type { ToolDescription, WorkflowDescription } from '../../main/lab/description.ts'
import type { Run } from '../../main/store/records.ts'
import { ManualCall } from '../composer/command-output.tsx'
import { api } from '../engine/api.ts'
import { useCanOperate, useEngine, useIsLive, useLab } from '../engine/state.ts'
import { useSaveTo } from '../export/save-to.tsx'
import { isUnderWay } from '../runs/run-kinds.ts'
import { showRun } from '../screen.ts'
import { Boundary } from '../ui/boundary.tsx'
import { Dialog } from '../ui/dialog.tsx'
import { withSymbols } from '../ui/wording.ts'
import { useKeptInput } from './kept-input.ts'
import type { FormAction } from './loaded-form.tsx'
import { closeForm, useOpenForm } from './open-form.ts'
import { SchemaForm } from './schema-form.tsx'

/** The form that `openForm` asked for. */
export function FormSheet() {
  const opened = useOpenForm((state) => state.opened)
  const { workflows, tools } = useLab()
  const canOperate = useCanOperate()
  if (!opened || !canOperate) return null

  const { name, prefill, serial } = opened
  const workflow = workflows.find((each) => each.name === name)
  const tool = tools.find((each) => each.name === name)
  const about = (workflow ?? tool)?.description ?? 'This lab does not offer it now.'

  return (
    <Dialog key={serial} title={name} onClose={closeForm}>
      <div className="stack">
        <p className="form-about muted">{withSymbols(about)}</p>
        <Boundary>
          {workflow && <WorkflowForm workflow={workflow} prefill={prefill} />}
          {!workflow && tool && <ToolForm tool={tool} prefill={prefill} />}
        </Boundary>
      </div>
    </Dialog>
  )
}

type Prefilled = { prefill?: JsonObject }

function WorkflowForm({ workflow, prefill }: Prefilled & { workflow: WorkflowDescription }) {
  const disabled = !useIsLive()
  const { kept, keep, forget } = useKeptInput(workflow.name)
  const resumed = prefill ? null : kept
  const { saveTo, control } = useSaveTo()

  async function start(input: JsonObject, queue: boolean) {
    const run = await api.start({ workflow: workflow.name, input, queue, saveTo })
    if (!queue) showRun(run.id)
    forget()
    closeForm()
  }

  const actions: FormAction[] = [
    { label: 'Start', disabled, run: (input) => start(input, false) },
    { label: 'Add to queue', disabled, run: (input) => start(input, true) },
  ]
  return (
    <>
      {resumed && (
        <p className="muted" role="status">
          This is what you typed before, and didn't start.{' '}
          <button type="button" className="link" onClick={forget}>
            Start over
          </button>
        </p>
      )}
      <SchemaForm
        key={resumed ? 'resumed' : 'new'}
        schema={workflow.schema}
        workflow={workflow.name}
        initial={resumed ?? prefill}
        actions={actions}
        onEdit={keep}
      >
        {control}
      </SchemaForm>
    </>
  )
}

/** It stays open with the call's outcome, so that a refused input can be mended. */
function ToolForm({ tool, prefill }: Prefilled & { tool: ToolDescription }) {
  const [started, setStarted] = useState<Run>()
  const run = useEngine((engine) => started && (engine.rows.runs.get(started.id) ?? started))
  const live = useIsLive()

  async function call(input: JsonObject) {
    if (run && isUnderWay(run)) throw new Error('The last call has not ended. Nothing was sent.')
    setStarted(undefined)
    setStarted(await api.call({ tool: tool.name, input }))
  }

  const actions = [{ label: 'Run', disabled: !live, run: call }]
  return (
    <SchemaForm schema={tool.schema} initial={prefill} actions={actions}>
      <div className="form-outcome" role="status">
        {started && <ManualCall started={started} />}
      </div>
    </SchemaForm>
  )
}

import { X } from 'lucide-react'
import { isJsonObject } from '../../common/json.ts'
import type { ToolDescription } from '../../main/lab/description.ts'
import type { Run } from '../../main/store/records.ts'
import { useEngine, useLab } from '../engine/state.ts'
import { useLatestCall } from '../engine/use-manual-call.ts'
import { StatusOfRun } from '../runs/status-of-run.tsx'
import { CallEntry } from '../timeline/call-entry.tsx'
import { A2aHelp } from './a2a-help.tsx'
import { McpHelp } from './mcp-help.tsx'
import { SLASH_COMMANDS } from './slash-commands.ts'
import type { Output } from './use-submit.ts'

type Fill = (command: string) => void
type Props = { output: Output | undefined; onPick: Fill; onClose(): void }

export function CommandOutput({ output, onPick, onClose }: Props) {
  if (!output) return null

  return (
    <section className="command-output" aria-label="Command output">
      <div className="grow">
        {output === 'help' ? <Help onPick={onPick} /> : <ManualCall started={output} />}
      </div>
      <button type="button" className="button quiet" aria-label="Close" onClick={onClose}>
        <X />
      </button>
    </section>
  )
}

export function ManualCall({ started }: { started: Run }) {
  const run = useEngine((engine) => engine.rows.runs.get(started.id) ?? started)
  const call = useLatestCall(run.id)
  if (call) return <CallEntry key={call.id} call={call} expanded={call.effect === 'read'} />

  return (
    <p className="entry">
      {run.error ?? run.title} <StatusOfRun run={run} />
    </p>
  )
}

function Help({ onPick }: { onPick: Fill }) {
  const { tools, workflows } = useLab()

  return (
    <div className="entry stack small">
      <p>
        Input is JSON or YAML, such as <code>{'{ z: 3 }'}</code>. <b>Esc</b> stops everything,{' '}
        <b>F8</b> pauses, and <b>F2</b> goes to a question.
      </p>
      {SLASH_COMMANDS.map(({ name, takes, description }) => (
        <div key={name}>
          <button type="button" className="link" onClick={() => onPick(`/${name} `)}>
            <code>/{name}</code>
          </button>{' '}
          {takes && <code>{takes}</code>}
          <p className="muted">{description}</p>
        </div>
      ))}
      {tools.map((tool) => (
        <HelpItem key={tool.name} command="/call" item={tool} onPick={onPick} />
      ))}
      {workflows.map((workflow) => (
        <HelpItem key={workflow.name} command="/run" item={workflow} onPick={onPick} />
      ))}
      <McpHelp />
      <A2aHelp />
    </div>
  )
}

type ItemProps = { command: string; item: Omit<ToolDescription, 'effect'>; onPick: Fill }

function HelpItem({ command, item: { name, description, schema }, onPick }: ItemProps) {
  const inputs = isJsonObject(schema.properties) ? Object.keys(schema.properties) : []

  return (
    <div>
      <button type="button" className="link" onClick={() => onPick(`${command} ${name} `)}>
        <code>{`${command} ${name}`}</code>
      </button>{' '}
      {inputs.length > 0 && <code>{`{ ${inputs.join(', ')} }`}</code>}
      <p className="muted">{description}</p>
    </div>
  )
}

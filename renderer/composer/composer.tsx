import './composer.css'
import { ArrowUp } from 'lucide-react'
import { type KeyboardEvent, useRef } from 'react'
import type { Run } from '../../main/store/records.ts'
import { useEngine, useIsLive, useLab } from '../engine/state.ts'
import { useStoppedTask } from '../runs/resume-bar.tsx'
import { isHalted, takesMessages, withParents } from '../runs/run-kinds.ts'
import { NoModel } from '../setup/no-model.tsx'
import { Problem } from '../ui/problem.tsx'
import { Segmented } from '../ui/segmented.tsx'
import { AssistantMenu } from './assistant-menu.tsx'
import { AttachButton, Attachments, useAttachments } from './attachments.tsx'
import { CommandOutput } from './command-output.tsx'
import { isCommand } from './commands.ts'
import { type Draft, hasMessage, MODES, useDraft } from './draft.ts'
import { useSubmit } from './use-submit.ts'

export function Composer({ run }: { run: Run | undefined }) {
  const hasModel = useLab().models.length > 0
  const live = useIsLive()
  const { text, mode, rounds } = useDraft()
  const empty = !useDraft(hasMessage)
  const box = useRef<HTMLTextAreaElement>(null)
  const attachments = useAttachments()
  const submission = useSubmit()

  const conversation = run && takesMessages(run) ? run : undefined
  const task = useStoppedTask(conversation)
  const unattended = mode === 'Unattended'
  const ready = live && !empty && !submission.pending && !attachments.pending

  function send() {
    if (!ready) return
    const draft = { text, frames: attachments.frames, rounds: unattended ? rounds : undefined }

    void submission.submit(draft, conversation, (sent) => {
      const typed = useDraft.getState().text
      if (typed.startsWith(text)) setText(typed.slice(text.length))
      setMode('Chat')
      attachments.remove(...sent)
    })
  }

  function onKeyDown(event: KeyboardEvent) {
    if (event.key !== 'Enter' || event.shiftKey || event.nativeEvent.isComposing) return
    event.preventDefault()
    send()
  }

  function fill(command: string) {
    setText(command)
    box.current?.focus()
  }

  return (
    <section className="composer" aria-label="Composer">
      <CommandOutput output={submission.output} onPick={fill} onClose={submission.closeOutput} />
      <Problem text={submission.problem} onDismiss={submission.dismiss} />
      <Problem text={attachments.problem} onDismiss={attachments.dismiss} />
      {!hasModel && <NoModel />}

      {run && !empty && !unattended && !isCommand(text) && <Consequence run={run} task={task} />}

      <div className="compose-box">
        <Attachments attachments={attachments} />
        <textarea
          ref={box}
          aria-label="Message"
          placeholder={
            hasModel ? prompt(conversation, task, unattended) : '/help, /call, /run or /remember'
          }
          value={text}
          onChange={(event) => setText(event.target.value)}
          onKeyDown={onKeyDown}
        />

        {hasModel && (
          <div className="row compose-options">
            <Segmented label="Mode" options={MODES} value={mode} onChange={setMode} />
            <AttachButton attachments={attachments} />
            {unattended && <Rounds value={rounds} onChange={setRounds} />}
          </div>
        )}

        <AssistantMenu />
        <SendButton disabled={!ready} onClick={send} />
      </div>
    </section>
  )
}

/** The run may have halted or ended since the message was begun, and the placeholder is hidden. */
function Consequence({ run, task }: { run: Run; task: Run | undefined }) {
  const above = useEngine(({ rows }) => withParents(run, rows.runs).slice(1).find(takesMessages))
  const text = consequenceOf(run, task, above)
  if (!text) return null

  return (
    <p className="warning" role="status">
      {text}.
    </p>
  )
}

function consequenceOf(run: Run, task: Run | undefined, above: Run | undefined) {
  if (takesMessages(run)) return isHalted(run) ? resumption(task) : undefined
  if (above) return `This starts a new chat. To write to #${above.id}, open it first`
  return run.policy.ledBy === 'model'
    ? `#${run.id} takes no messages. This starts a new chat`
    : undefined
}

function Rounds({ value, onChange }: { value: string; onChange(value: string): void }) {
  return (
    <label className="row muted small">
      <input className="field" value={value} onChange={(event) => onChange(event.target.value)} />
      rounds at most
    </label>
  )
}

function SendButton(props: { disabled: boolean; onClick(): void }) {
  return (
    <button type="button" className="button primary send" aria-label="Send" {...props}>
      <ArrowUp />
    </button>
  )
}

function setText(text: string): void {
  useDraft.setState({ text })
}

function setMode(mode: Draft['mode']): void {
  useDraft.setState({ mode })
}

function setRounds(rounds: string): void {
  useDraft.setState({ rounds })
}

function resumption(task: Run | undefined): string {
  return task
    ? `A message resumes this run, and gives up #${task.id}`
    : 'A message also resumes this run'
}

function prompt(conversation: Run | undefined, task: Run | undefined, unattended: boolean): string {
  if (unattended) return 'A goal for the model to work toward by itself'
  if (!conversation) return 'Say what you want to find out, or /help'
  if (conversation.status === 'waiting') return 'A message for later. Answer on the card above'
  if (isHalted(conversation)) return resumption(task)
  return conversation.status === 'completed' ? 'Reply' : 'Steer the next round'
}

import './composer.css'
import { ArrowUp } from 'lucide-react'
import { type KeyboardEvent, useRef, useState } from 'react'
import type { Run } from '../../main/store/records.ts'
import { useIsLive, useLab } from '../engine/state.ts'
import { isHalted, takesMessages } from '../runs/run-kinds.ts'
import { NoModel } from '../setup/no-model.tsx'
import { Problem } from '../ui/problem.tsx'
import { Segmented } from '../ui/segmented.tsx'
import { AssistantMenu } from './assistant-menu.tsx'
import { AttachButton, Attachments, useAttachments } from './attachments.tsx'
import { CommandOutput } from './command-output.tsx'
import { useDraft } from './draft.ts'
import { useSubmit } from './use-submit.ts'

const modes = ['Chat', 'Unattended'] as const

export function Composer({ run }: { run: Run | undefined }) {
  const hasModel = useLab().models.length > 0
  const live = useIsLive()
  const text = useDraft((draft) => draft.text)
  const [mode, setMode] = useState<(typeof modes)[number]>('Chat')
  const [rounds, setRounds] = useState('20')
  const box = useRef<HTMLTextAreaElement>(null)
  const attachments = useAttachments()
  const submission = useSubmit()

  const conversation = run && takesMessages(run) ? run : undefined
  const unattended = mode === 'Unattended'
  const empty = text.trim() === '' && attachments.frames.length === 0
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

      <div className="compose-box">
        <Attachments attachments={attachments} />
        <textarea
          ref={box}
          aria-label="Message"
          placeholder={
            hasModel ? prompt(conversation, unattended) : '/help, /call, /run or /remember'
          }
          value={text}
          onChange={(event) => setText(event.target.value)}
          onKeyDown={onKeyDown}
        />

        {hasModel && (
          <div className="row compose-options">
            <Segmented label="Mode" options={modes} value={mode} onChange={setMode} />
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

function prompt(conversation: Run | undefined, unattended: boolean): string {
  if (unattended) return 'A goal for the model to work toward by itself'
  if (!conversation) return 'Say what you want to find out, or /help'
  if (isHalted(conversation)) return 'A message also resumes this run'
  return conversation.status === 'completed' ? 'Reply' : 'Steer the next round'
}

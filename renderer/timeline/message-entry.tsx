import { TriangleAlert } from 'lucide-react'
import type {
  AssistantMessage,
  MessageBody,
  UserMessage,
} from '../../main/store/message-records.ts'
import { MemoryEntry } from '../memory/memory-entry.tsx'
import { Thumbnails } from '../viewer/thumbnail.tsx'
import { CallerBubble } from './caller-bubble.tsx'
import { Markdown } from './markdown.tsx'
import { NoticeEntry } from './notice-entry.tsx'
import { ReplySource } from './reply-source.tsx'

export function MessageEntry({ body }: { body: MessageBody }) {
  switch (body.role) {
    case 'user':
      if (body.caller) return <CallerBubble message={body} />
      if (body.author) return <RelayedBubble message={body} />
      return <UserBubble text={body.text} frames={body.frames} />
    case 'assistant':
      return <Reply message={body} />
    case 'notice':
      return body.memory ? <MemoryEntry news={body.memory} /> : <NoticeEntry notice={body} />
    case 'tool':
      return null
  }
}

/** `unread` says when the model will read it. */
type BubbleProps = { text: string; frames: readonly number[]; unread?: string }

export function UserBubble({ text, frames, unread }: BubbleProps) {
  return (
    <article className="entry from-operator" aria-label="Your message">
      <Thumbnails frames={frames} />
      {text && <p className={unread ? 'bubble unread' : 'bubble'}>{text}</p>}
      {unread && <span className="muted small">{unread}</span>}
    </article>
  )
}

function RelayedBubble({ message: { author, text, frames } }: { message: UserMessage }) {
  return (
    <article className="entry from-caller" aria-label={`${author} wrote`}>
      <span className="muted small">{author} wrote</span>
      <Thumbnails frames={frames} />
      <p className="bubble">{text}</p>
    </article>
  )
}

function Reply({ message }: { message: AssistantMessage }) {
  const cutShort = 'The reply hit the token limit, so none of its calls were run.'
  const warnings = [...(message.warnings ?? []), ...(message.cutShort ? [cutShort] : [])]

  return (
    <article className="entry stack" aria-label={`Reply from ${message.model}`}>
      <Markdown text={message.text} />
      {warnings.map((warning) => (
        <p key={warning} className="row warning">
          <TriangleAlert /> {warning}
        </p>
      ))}
      <ReplySource message={message} />
    </article>
  )
}

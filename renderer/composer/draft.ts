/** What has been typed and not yet sent. Other parts of the screen can add to the message. */
import { create } from 'zustand'

export const MODES = ['Chat', 'Unattended'] as const

export type Draft = {
  readonly text: string
  readonly frames: readonly number[]
  readonly mode: (typeof MODES)[number]
  readonly rounds: string
  /** Notes and answers, by the name of their field. */
  readonly fields: Readonly<Record<string, string>>
}

export const useDraft = create<Draft>(() => {
  return { text: '', frames: [], mode: 'Chat', rounds: '20', fields: {} }
})

export function hasMessage({ text, frames }: Draft): boolean {
  return text.trim() !== '' || frames.length > 0
}

/** The text of a field that may go off screen while it is being written. Undefined until then. */
export function useTyped(field: string) {
  const text = useDraft(({ fields }) => fields[field])
  const setText = (typed: string) => {
    useDraft.setState(({ fields }) => ({ fields: { ...fields, [field]: typed } }))
  }
  return [text, setText] as const
}

export function forgetTyped(field: string): void {
  useDraft.setState(({ fields: { [field]: _, ...fields } }) => ({ fields }))
}

export function noteField(run: number): string {
  return `note ${run}`
}

/** Adds a line, and leaves the cursor after it. */
export function addToDraft({ text: line, frame }: { text: string; frame?: number }): void {
  useDraft.setState(({ text, frames }) => ({
    text: `${text.trimEnd()}\n${line}. `.trimStart(),
    frames: frame === undefined ? frames : [...frames, frame],
  }))
  document.querySelector<HTMLElement>('.composer textarea')?.focus()
}

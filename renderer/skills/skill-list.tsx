import { useCallback } from 'react'
import type { Skill } from '../../main/assistant/knowledge/skills/find-skills.ts'
import { useDraft } from '../composer/draft.ts'
import { api } from '../engine/api.ts'
import { useLab } from '../engine/state.ts'
import { useFetched } from '../setup/use-fetched.ts'
import { Markdown } from '../timeline/markdown.tsx'
import { Problem } from '../ui/problem.tsx'
import { closeSkills } from './open-skills.ts'

const ORIGINS = { lab: "This lab's", user: 'Yours', bundled: 'Bundled' }

const askSkills = () => api.skills.list()

export function SkillList({ unfolded }: { unfolded: string | undefined }) {
  const { value: found, problem } = useFetched(askSkills)

  return (
    <div className="stack skills">
      <Problem text={problem} />
      {!found && !problem && <p className="muted">Looking through the folders…</p>}
      {found?.problems.map((text) => (
        <Problem key={text} text={`Skipped ${text}`} />
      ))}

      <ul aria-label="Skills">
        {found?.skills.map((skill) => (
          <SkillItem key={skill.name} skill={skill} isUnfolded={skill.name === unfolded} />
        ))}
      </ul>

      {found && (
        <p className="muted small">
          To add one, choose Save as skill on a completed run, or put its folder in{' '}
          <code>{found.folder}</code>.
        </p>
      )}
    </div>
  )
}

function SkillItem({ skill, isUnfolded }: { skill: Skill; isUnfolded: boolean }) {
  const { name, description, instructions, folder, origin } = skill
  const hasModel = useLab().models.length > 0
  const reveal = useCallback((item: HTMLElement | null) => void item?.scrollIntoView(), [])

  return (
    <li ref={isUnfolded ? reveal : undefined} aria-label={name}>
      <p className="row">
        <b>{name}</b>
        <span className="muted small grow">{ORIGINS[origin]}</span>
        {hasModel && (
          <button
            type="button"
            className="button"
            aria-label={`Use ${name}`}
            onClick={() => begin(name)}
          >
            Use
          </button>
        )}
      </p>
      <p>{description}</p>
      <details open={isUnfolded}>
        <summary className="muted small">Instructions</summary>
        <Markdown text={instructions} />
        <p className="muted small">{folder}</p>
      </details>
    </li>
  )
}

/** Puts the command before whatever has been typed, for the operator to finish and send. */
function begin(name: string): void {
  useDraft.setState(({ text }) => ({
    text: `/skill ${name} ${text.replace(/^\/skill\s+\S*\s*/, '')}`,
  }))
  closeSkills()

  // After the dialog has given the focus back to its opener.
  setTimeout(() => document.querySelector<HTMLElement>('.composer textarea')?.focus(), 50)
}

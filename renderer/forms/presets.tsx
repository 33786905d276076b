/** Fills a form from a preset or an earlier run, and saves what it holds by name. */
import '../ui/menu.css'
import { DropdownMenu as Menu } from 'radix-ui'
import { type KeyboardEvent, useState } from 'react'
import { asObject, type JsonObject } from '../../common/json.ts'
import type { Preset } from '../../main/store/presets.ts'
import { api } from '../engine/api.ts'
import { useEngine } from '../engine/state.ts'
import { useLatest } from '../engine/use-latest.ts'
import { useRequest } from '../engine/use-request.ts'
import { Problem } from '../ui/problem.tsx'
import { moment } from '../ui/wording.ts'
import { inputOf, withoutFrames } from './schema/shape.ts'
import type { Filling } from './summary.tsx'

const MOST_RUNS = 10

export function Presets(props: Filling & { onLoad(input: JsonObject): void }) {
  const { workflow, schema, draft, onLoad } = props
  const [changes, setChanges] = useState(0)
  const listing = useLatest(`${workflow} ${changes}`, () => api.presets.list({ workflow }))
  const presets = listing.value ?? []
  const [name, setName] = useState<string>()
  const [done, setDone] = useState('')
  const request = useRequest()

  const existing = presets.find((each) => each.name.toLowerCase() === name?.trim().toLowerCase())

  function change(work: Promise<void>, news: string) {
    void request.attempt(async () => {
      await work
      setChanges(changes + 1)
      setName(undefined)
      setDone(news)
    })
  }

  function save() {
    if (!name?.trim()) return
    const input = asObject(withoutFrames(schema, inputOf(schema, draft)))
    change(api.presets.save({ workflow, name, input }), `Saved ${name.trim()}.`)
  }

  /** Enter must not start the run. */
  function onKeyDown(event: KeyboardEvent) {
    if (event.key !== 'Enter') return
    event.preventDefault()
    if (!event.nativeEvent.isComposing) save()
  }

  const button = (label: string, onClick: () => void) => (
    <button type="button" className="button" onClick={onClick}>
      {label}
    </button>
  )

  return (
    <div className="presets row">
      <Problem text={request.problem ?? listing.problem} />
      {name === undefined ? (
        <>
          <span className="muted small truncate" aria-live="polite">
            {done}
          </span>
          <LoadMenu
            {...{ workflow, presets }}
            onLoad={(input, from) => {
              setDone(`Loaded ${from}.`)
              onLoad(input)
            }}
          />
          {button('Save as…', () => setName(''))}
        </>
      ) : (
        <>
          <input
            className="field"
            aria-label="Name of the preset"
            placeholder="Name of the preset"
            list="preset-names"
            autoComplete="off"
            // biome-ignore lint/a11y/noAutofocus: the operator has just asked to write here
            autoFocus
            value={name}
            onChange={({ target }) => setName(target.value)}
            onKeyDown={onKeyDown}
          />
          <datalist id="preset-names">
            {presets.map((each) => (
              <option key={each.name} value={each.name} />
            ))}
          </datalist>
          {button(existing ? 'Replace' : 'Save', save)}
          {existing &&
            button('Delete', () => {
              change(api.presets.delete({ workflow, name }), `Deleted ${existing.name}.`)
            })}
          {button('Cancel', () => setName(undefined))}
        </>
      )}
    </div>
  )
}

type MenuProps = {
  workflow: string
  presets: readonly Preset[]
  onLoad(input: JsonObject, from: string): void
}

function LoadMenu({ workflow, presets, onLoad }: MenuProps) {
  const runs = useEngine(({ rows }) => rows.runs)
  const earlier = runs.filter((run) => run.workflow === workflow && run.parent === null)

  return (
    <Menu.Root modal={false}>
      <Menu.Trigger className="button">Load…</Menu.Trigger>
      <Menu.Content className="menu" side="top" align="end" sideOffset={4}>
        <Menu.Label className="muted small">
          {presets.length > 0 ? 'Presets' : 'No presets yet. Save as… keeps one for this lab.'}
        </Menu.Label>
        {presets.map(({ name, input }) => (
          <Menu.Item key={name} className="truncate" onSelect={() => onLoad(input, name)}>
            {name}
          </Menu.Item>
        ))}
        {earlier.length > 0 && <Menu.Label className="muted small">Earlier runs</Menu.Label>}
        {earlier
          .slice(-MOST_RUNS)
          .reverse()
          .map(({ id, title, input, createdAt }) => (
            <Menu.Item
              key={id}
              className="truncate"
              onSelect={() => onLoad(asObject(input), `run ${id}`)}
            >
              Run {id} · {moment(createdAt)} · {title}
            </Menu.Item>
          ))}
      </Menu.Content>
    </Menu.Root>
  )
}

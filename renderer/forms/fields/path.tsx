/** A path on the engine's computer. The same list serves the app and a browser on another one. */
import type { FieldProps } from '@rjsf/utils'
import { ArrowUp, File, Folder } from 'lucide-react'
import { useEffect, useState } from 'react'
import { messageOf } from '../../../common/errors.ts'
import type { PathHint } from '../../../common/form-hints.ts'
import type { Listing } from '../../../main/server/setup/browse.ts'
import { api } from '../../engine/api.ts'
import { Problem } from '../../ui/problem.tsx'
import { hintOf } from '../schema/shape.ts'
import { useField } from './context.ts'

/** Where the last choice was made, which is where the next most likely is. */
let lastFolder: string | undefined

export function PathField(props: FieldProps) {
  const { value, set, control, label } = useField(props)
  const [isBrowsing, setBrowsing] = useState(false)
  const typed = String(value ?? '')

  function choose(path: string) {
    set(path)
    setBrowsing(false)
    document.getElementById(control.id)?.focus()
  }

  return (
    <>
      <div className="row">
        <input
          {...control}
          autoComplete="off"
          spellCheck={false}
          value={typed}
          onChange={(event) => set(unquoted(event.target.value) || undefined)}
        />
        <button
          type="button"
          className="button"
          aria-label={`Browse for ${label}`}
          aria-expanded={isBrowsing}
          onClick={() => setBrowsing(!isBrowsing)}
        >
          Browse…
        </button>
      </div>
      {isBrowsing && (
        <Browser
          key={typed}
          start={typed}
          wanted={hintOf(props.schema).path ?? 'file'}
          onChoose={choose}
        />
      )}
    </>
  )
}

/** Windows' "Copy as path" adds quotes. */
function unquoted(text: string): string {
  return text.replace(/^"(.*)"$/, '$1')
}

function Browser(props: { start: string; wanted: PathHint; onChoose(path: string): void }) {
  const { start, wanted, onChoose } = props
  const [near, setNear] = useState(/[\\/]/.test(start) ? start : lastFolder)
  const { listing, problem } = useListing(near, wanted)
  if (!listing) return problem ? <Problem text={problem} /> : <p className="muted">Loading…</p>

  const { computer, folder, parent, entries, isCutShort } = listing
  return (
    <section className="folder-list" aria-label={`Files on ${computer}`}>
      <div className="row">
        <button
          type="button"
          className="button quiet"
          aria-label="Up one folder"
          disabled={parent === null}
          onClick={() => setNear(parent ?? undefined)}
        >
          <ArrowUp />
        </button>
        <span className="grow truncate small" title={`${folder} on ${computer}`}>
          {folder || computer}
        </span>
        {wanted === 'folder' && folder && (
          <button type="button" className="button" onClick={() => onChoose(folder)}>
            Use this folder
          </button>
        )}
      </div>
      <Problem text={problem} />
      <ul className="folder-entries" key={folder}>
        {entries.map(({ name, path, isFolder }) => (
          <li key={name}>
            <button
              type="button"
              className="row"
              onClick={() => (isFolder ? setNear : onChoose)(path)}
            >
              {isFolder ? <Folder /> : <File />}
              <span className="truncate">{name}</span>
            </button>
          </li>
        ))}
        {entries.length === 0 && <li className="muted">Nothing to choose here.</li>}
        {isCutShort && <li className="muted">There are more. Type the path above.</li>}
      </ul>
    </section>
  )
}

function useListing(near: string | undefined, wanted: PathHint) {
  const [found, setFound] = useState<{ listing?: Listing; problem?: string }>({})

  useEffect(() => {
    const left = new AbortController()
    const endings = typeof wanted === 'object' ? [...wanted] : wanted === 'folder' ? [] : undefined

    api.setup.browse({ near, endings }, { signal: left.signal }).then(
      (listing) => {
        lastFolder = listing.folder
        setFound({ listing })
      },
      (error: unknown) => {
        if (!left.signal.aborted)
          setFound(({ listing }) => ({ listing, problem: messageOf(error) }))
      },
    )
    return () => left.abort()
  }, [near, wanted])

  return found
}

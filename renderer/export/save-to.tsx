import './save-to.css'
import { useEffect, useId, useState } from 'react'
import type { Destination, ExportFormat } from '../../common/export-formats.ts'
import type { ExportPlace } from '../../main/server/exports.ts'
import { api } from '../engine/api.ts'
import { FORMATS } from './format-choice.tsx'

/** For a form that starts a run: its control, and what to give `start` as `saveTo`. */
export function useSaveTo() {
  const [typed, setTyped] = useState<Destination>({ folder: '' })
  const folder = typed.folder.trim()
  return {
    saveTo: folder ? { ...typed, folder } : undefined,
    control: <SaveTo value={typed} onChange={setTyped} />,
  }
}

function SaveTo({ value, onChange }: { value: Destination; onChange(next: Destination): void }) {
  const [place, setPlace] = useState<ExportPlace>()
  const id = useId()
  useEffect(() => void api.exportPlace({}).then(setPlace, () => {}), [])

  const isWanted = value.folder.trim() !== ''
  return (
    <div className="save-to">
      <label htmlFor={id}>Save to</label>
      <input
        id={id}
        className="field"
        value={value.folder}
        placeholder="a new folder, if you want a copy"
        spellCheck={false}
        aria-describedby={`${id}-about`}
        onChange={(event) => onChange({ ...value, folder: event.target.value })}
      />
      {isWanted && (
        <select
          className="field"
          aria-label="Format"
          value={value.format ?? ''}
          onChange={({ target }) => {
            onChange({ ...value, format: (target.value || undefined) as ExportFormat | undefined })
          }}
        >
          <option value="">Automatic</option>
          {Object.entries(FORMATS).map(([format, { label }]) => (
            <option key={format} value={format}>
              {label}
            </option>
          ))}
        </select>
      )}
      <p id={`${id}-about`} className="muted small" hidden={!isWanted}>
        The run is exported when it ends{!value.format && ', any stacks as OME-TIFF'}.
        {place && ` A bare name is a folder in ${place.within} on ${place.computer}.`}
      </p>
    </div>
  )
}

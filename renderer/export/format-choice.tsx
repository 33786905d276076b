import type { ExportFormat } from '../../common/export-formats.ts'

export const FORMATS: Readonly<Record<ExportFormat, { label: string; about: string }>> = {
  'ome-tiff': {
    label: 'OME-TIFF stacks',
    about: 'A file for each site, with its times, channels and planes. Opens in Fiji and napari.',
  },
  'ome-zarr': {
    label: 'OME-Zarr stacks',
    about: 'A folder for each site, read a plane at a time. Suits napari, Python and large runs.',
  },
  frames: {
    label: 'Single frames',
    about: 'An OME-TIFF for each frame, those of focusing and tracking too. Takes twice the room.',
  },
}

type Props = {
  value: ExportFormat
  disabled: boolean
  onChange(format: ExportFormat): void
}

export function FormatChoice({ value, disabled, onChange }: Props) {
  return (
    <fieldset className="export-formats" disabled={disabled}>
      <legend>Images as</legend>
      {Object.entries(FORMATS).map(([format, { label, about }]) => (
        <label key={format}>
          <input
            type="radio"
            name="export-format"
            checked={format === value}
            onChange={() => onChange(format as ExportFormat)}
          />
          {label}
          <span className="muted small">{about}</span>
        </label>
      ))}
    </fieldset>
  )
}

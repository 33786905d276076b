import type { FieldProps } from '@rjsf/utils'
import { Plus } from 'lucide-react'
import { asObject } from '../../../common/json.ts'
import { axisTitle } from '../../ui/wording.ts'
import { channelSettings, nextChannel, placeSettings, type Row } from '../schema/places.ts'
import { parameterOf } from '../schema/subject.ts'
import { useField } from './context.ts'
import {
  NumberCell,
  RowTable,
  SettingCells,
  settingTitles,
  type Table,
  useTable,
} from './table.tsx'

export function ChannelsField(props: FieldProps) {
  const { state, subject, group } = useField(props)
  const table = useTable(props, channelSettings(subject, state))
  const { parameter = placeSettings(subject, state)[0] } = asObject(group.value.stack)
  const focus = parameterOf(state, String(parameter))
  const offset = axisTitle('Z offset', focus?.kind === 'number' ? focus.unit : '')
  const hasPlanes = table.rows.some((row) => asObject(row).stack === false)
  const plane = hasPlanes ? ['Only plane'] : []

  return (
    <RowTable
      table={table}
      titles={['Name', ...settingTitles(table), offset, 'Z-stack', ...plane, 'Every nth']}
      cells={(row, index) => <Channel {...{ table, index, hasPlanes }} row={asObject(row)} />}
    >
      <button
        type="button"
        className="button"
        onClick={() => table.append(nextChannel(table.rows, table.settings, state))}
      >
        <Plus /> Add channel
      </button>
    </RowTable>
  )
}

function Channel(props: { table: Table; index: number; row: Row; hasPlanes: boolean }) {
  const { hasPlanes, ...cell } = props
  const { table, index, row } = cell
  const change = (changes: Row) => table.setRow(index, { ...row, ...changes })
  const isStacked = row.stack !== false

  return (
    <>
      <td>
        <input
          {...table.cell(index, 'name', 'name')}
          autoComplete="off"
          value={String(row.name ?? '')}
          onChange={({ target }) => change({ name: target.value || undefined })}
        />
      </td>
      <SettingCells {...cell} />
      <NumberCell {...cell} at="offset" title="z offset" blank="0" />
      <td className="tick">
        <input
          type="checkbox"
          aria-label={table.cell(index, 'stack', 'z-stack')['aria-label']}
          checked={isStacked}
          onChange={() => change({ stack: isStacked ? false : undefined, plane: undefined })}
        />
      </td>
      {hasPlanes && isStacked && <td />}
      {!isStacked && <NumberCell {...cell} at="plane" title="only plane" blank="Focus" />}
      <NumberCell {...cell} at="everyNth" title="every nth" blank="1" />
    </>
  )
}

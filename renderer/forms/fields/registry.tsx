/** Which of our controls stands for which schema, and the line that each is set in. */
import getDefaultRegistry from '@rjsf/core/lib/getDefaultRegistry.js'
import type { Field, FieldProps, FieldTemplateProps } from '@rjsf/utils'
import { withSymbols } from '../../ui/wording.ts'
import { hintOf, type Kind, kindOf, labelOf } from '../schema/shape.ts'
import { ChannelsField } from './channels.tsx'
import { ListField, RecordField } from './collections.tsx'
import { GroupField, GroupTemplate } from './group.tsx'
import { ImageField, NameField } from './names.tsx'
import { NumberField, RangeField } from './numbers.tsx'
import { OrderField } from './order.tsx'
import { PathField } from './path.tsx'
import { PlacesField } from './places.tsx'
import { ChoiceField, JsonField, SwitchField, TextField } from './plain.tsx'
import { StackField } from './stack.tsx'
import { FormulasField, NumbersField } from './typed-lists.tsx'
import { UnionField } from './union.tsx'

const CONTROLS: Record<Kind, Field> = {
  image: ImageField,
  name: NameField,
  places: PlacesField,
  channels: ChannelsField,
  stack: StackField,
  order: OrderField,
  choice: ChoiceField,
  union: UnionField,
  number: NumberField,
  text: TextField,
  path: PathField,
  switch: SwitchField,
  range: RangeField,
  list: ListField,
  record: RecordField,
  group: GroupField,
  json: JsonField,
  numbers: NumbersField,
  formulas: FormulasField,
}

const { SchemaField: LibraryField } = getDefaultRegistry().fields

function SchemaField(props: FieldProps) {
  const uiSchema = {
    ...props.uiSchema,
    'ui:field': CONTROLS[kindOf(props.schema)],
    'ui:fieldReplacesAnyOrOneOf': true,
  }
  return LibraryField && <LibraryField {...props} uiSchema={uiSchema} />
}

function FieldTemplate(props: FieldTemplateProps) {
  const { id, schema, uiSchema, fieldPathId, rawErrors = [], children } = props
  if (fieldPathId.path.length === 0 && kindOf(schema) === 'group') return children

  const kind = kindOf(schema)
  const isPart = uiSchema?.['ui:label'] === false
  const label = isPart
    ? String(uiSchema['ui:title'])
    : labelOf(String(fieldPathId.path.at(-1) ?? 'input'), schema)
  const about = hintOf(schema).about ?? schema.description
  const isMany = ['group', 'list', 'record', 'places', 'channels', 'stack'].includes(kind)
  const Line = isMany ? 'fieldset' : 'div'
  const Label = isMany ? 'span' : 'label'

  return (
    <Line className={isPart ? 'input part' : 'input'} aria-label={isMany ? label : undefined}>
      <Label className="input-label" htmlFor={isMany ? undefined : id} title={about}>
        {label}
      </Label>
      <div className="input-control">
        {children}
        {rawErrors.length > 0 && <p className="mistake small">{rawErrors.join(' ')}</p>}
        {about && !isPart && <p className="about muted small">{withSymbols(about)}</p>}
      </div>
    </Line>
  )
}

export const fields = { SchemaField }
export const templates = { FieldTemplate, ObjectFieldTemplate: GroupTemplate }

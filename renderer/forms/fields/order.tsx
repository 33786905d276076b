import type { FieldProps } from '@rjsf/utils'
import { permutationsOf } from '../../../common/permutations.ts'
import { hintOf } from '../schema/shape.ts'
import { useField } from './context.ts'

/** Every order of a few words. The first is the one that holds if none is given. */
export function OrderField(props: FieldProps) {
  const { value, set, control } = useField(props)
  const { words = {} } = hintOf(props.schema)
  const orders = permutationsOf(Object.keys(words)).map(String)
  const chosen = String(value ?? orders[0])

  return (
    <select
      {...control}
      value={chosen}
      onChange={({ target }) =>
        set(target.value === orders[0] ? undefined : target.value.split(','))
      }
    >
      {[...new Set([...orders, chosen])].map((order) => (
        <option key={order} value={order}>
          {order.replace(/[^,]+/g, (key) => words[key] ?? key).replaceAll(',', ', ')}
        </option>
      ))}
    </select>
  )
}

import { Plug } from 'lucide-react'
import { api } from '../engine/api.ts'
import { useLab } from '../engine/state.ts'
import { useRequest } from '../engine/use-request.ts'
import { Problem } from '../ui/problem.tsx'
import { LIBRARIES } from './libraries.ts'
import { openSetup } from './open-setup.ts'
import { useFetched } from './use-fetched.ts'

export const askLabs = () => api.setup.labs()

/** For the start screen: the way to an instrument of one's own, and to each library's example. */
export function OtherLabs() {
  const { value: labs } = useFetched(askLabs)
  const { attempt, pending, problem } = useRequest()
  // One stray click must not disconnect real hardware.
  const hasHardware = useLab().instruments.some(({ simulated }) => !simulated)
  if (!labs || (hasHardware && labs.open === null)) return null

  const examples = Object.entries(LIBRARIES).filter(([name]) =>
    labs.examples.some((it) => it.name === name),
  )
  const opener = (name: string | null, title: string) => (
    <button
      key={name}
      type="button"
      className="button"
      title={labs.examples.find((each) => each.name === name)?.description}
      disabled={name === labs.open}
      aria-disabled={pending}
      onClick={() => pending || attempt(() => api.setup.openExample({ name }))}
    >
      {title}
    </button>
  )

  return (
    <div className="other-labs stack">
      {labs.open === null ? (
        <button type="button" className="button" onClick={() => openSetup('instruments', true)}>
          <Plug /> Connect your own instrument…
        </button>
      ) : (
        opener(null, 'Back to your own lab')
      )}
      <p className="muted small">Or open an example lab, which needs no hardware:</p>
      <div className="row">{examples.map(([name, { title }]) => opener(name, title))}</div>
      <Problem text={problem} />
    </div>
  )
}

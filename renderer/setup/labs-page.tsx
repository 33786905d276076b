import { api } from '../engine/api.ts'
import { useRequest } from '../engine/use-request.ts'
import { Problem } from '../ui/problem.tsx'
import { openSetup } from './open-setup.ts'
import { askLabs } from './other-labs.tsx'
import { Item } from './parts.tsx'
import { useFetched } from './use-fetched.ts'

export function LabsPage() {
  const { value: labs, problem } = useFetched(askLabs)
  const opening = useRequest()

  function choice(name: string | null) {
    if (name === labs?.open) return <span className="badge tone-good">In use</span>

    const open = () => api.setup.openExample({ name }).then(() => openSetup(null))
    return (
      <button
        type="button"
        className="button"
        aria-disabled={opening.pending}
        onClick={() => opening.pending || opening.attempt(open)}
      >
        Open
      </button>
    )
  }

  return (
    <>
      <p className="setup-heading row muted">
        An example is copied to your folder, and has experiments of its own.
      </p>
      <Problem text={opening.problem ?? problem} />
      {labs && (
        <ul className="setup-list">
          <Item title="Your own lab" about="It stays as it is while an example is open.">
            {choice(null)}
          </Item>
          {labs.examples.map(({ name, description }) => (
            <Item key={name} title={name} about={description}>
              {choice(name)}
            </Item>
          ))}
        </ul>
      )}
    </>
  )
}

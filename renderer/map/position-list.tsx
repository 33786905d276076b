import type { ListedPosition } from '../../main/executor/named-position.ts'
import type { InstrumentDescription } from '../../main/lab/description.ts'
import { callToEnd } from '../engine/move-to.ts'
import { useCanOperate, useLab } from '../engine/state.ts'
import { NameForm } from './name-form.tsx'
import { PositionRow } from './position-row.tsx'
import type { Stage } from './stage.ts'

type Props = { stage: Stage; positions: readonly ListedPosition[] }

export function PositionList({ stage, positions }: Props) {
  const canOperate = useCanOperate()
  const parameters = parametersOf(stage, useLab().instruments)
  const save = (name: string) => callToEnd('position.save', { name, parameters })

  return (
    <section className="position-list stack" aria-label="Named positions">
      {canOperate && parameters.length > 0 && (
        <NameForm label="Name this position" action="Save" onSubmit={save} />
      )}
      {positions.length === 0 && (
        <p className="muted small">
          {parameters.length > 0
            ? 'None yet. A name keeps where the stage is now, to come back to.'
            : `${stage.name} has no axes that can be set, so it has no position to keep.`}
        </p>
      )}
      <ul className="stack">
        {positions.map((position) => (
          <PositionRow key={position.name} stage={stage} position={position} />
        ))}
      </ul>
    </section>
  )
}

/** The stage's axes, and the z of the instruments that have them. */
function parametersOf({ axes }: Stage, instruments: readonly InstrumentDescription[]): string[] {
  const isAxis = ({ id }: { id: string }) => id === axes?.x || id === axes?.y

  return instruments
    .filter(({ parameters }) => parameters.some(isAxis))
    .flatMap(({ parameters }) => parameters)
    .filter((parameter) => parameter.writable && (isAxis(parameter) || parameter.name === 'z'))
    .map(({ id }) => id)
}

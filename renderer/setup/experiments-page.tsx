import { useState } from 'react'
import { counted } from '../../common/text/counted.ts'
import { formatBytes } from '../../common/text/format-bytes.ts'
import type { Experiment, ExperimentSummary } from '../../main/store/experiment.ts'
import { api } from '../engine/api.ts'
import { useLab } from '../engine/state.ts'
import { useRequest } from '../engine/use-request.ts'
import { Problem } from '../ui/problem.tsx'
import { openSetup, useSetup } from './open-setup.ts'
import { Form, FormHeading, Item, PageHeading, TextInput } from './parts.tsx'
import { useFetched } from './use-fetched.ts'

const DATE = new Intl.DateTimeFormat(undefined, { dateStyle: 'medium', timeStyle: 'short' })

const askExperiments = () => api.setup.experiments()

export function ExperimentsPage() {
  const lab = useLab()
  const isAdding = useSetup((setup) => setup.isAdding)
  const [isNaming, setNaming] = useState(false)

  if (isAdding) {
    const start = (named: Experiment) => api.setup.newExperiment(named).then(() => openSetup(null))
    return (
      <>
        <FormHeading title="New experiment" onBack={() => openSetup('experiments')} />
        <NameForm action="Start" given={null} onSubmit={start} />
      </>
    )
  }

  if (isNaming) {
    const name = (named: Experiment) => api.setup.nameExperiment(named).then(() => setNaming(false))
    return (
      <>
        <FormHeading title="Name this experiment" onBack={() => setNaming(false)} />
        <NameForm action="Save" given={lab.experiment} onSubmit={name} />
      </>
    )
  }

  return <Experiments onName={() => setNaming(true)} />
}

function Experiments({ onName }: { onName(): void }) {
  const lab = useLab()
  const { value: experiments = [], problem } = useFetched(askExperiments)
  const opening = useRequest()

  const open = (database: string) =>
    opening.attempt(() => api.setup.openExperiment({ database }).then(() => openSetup(null)))

  return (
    <>
      <PageHeading
        about="Each has a database of its own, with its runs and frames."
        add="New experiment"
        onAdd={() => openSetup('experiments', true)}
      />
      <Problem text={opening.problem ?? problem} />
      <ul className="setup-list">
        {experiments.map((each) => (
          <Item
            key={each.database}
            title={each.experiment?.name ?? 'Unnamed experiment'}
            about={<span title={each.database}>{factsOf(each)}</span>}
          >
            {each.database === lab.database ? (
              <>
                <span className="badge tone-good">In use</span>
                <button type="button" className="button" onClick={onName}>
                  Rename
                </button>
              </>
            ) : (
              <button type="button" className="button" onClick={() => open(each.database)}>
                Open
              </button>
            )}
          </Item>
        ))}
      </ul>
    </>
  )
}

type NameProps = {
  action: string
  given: Experiment | null
  onSubmit(experiment: Experiment): Promise<void>
}

function NameForm({ action, given, onSubmit }: NameProps) {
  const [name, setName] = useState(given?.name ?? '')
  const [sample, setSample] = useState(given?.sample ?? '')

  return (
    <Form request={useRequest()} action={action} onSubmit={() => onSubmit({ name, sample })}>
      <TextInput label="Name" required value={name} onChange={setName} />
      <TextInput
        label="Sample"
        hint="Both names go with the data into every export."
        value={sample}
        onChange={setSample}
      />
    </Form>
  )
}

function factsOf({ experiment, runs, bytes, usedAt }: ExperimentSummary): string {
  const facts = [experiment?.sample, counted(runs, 'run'), formatBytes(bytes), DATE.format(usedAt)]
  return facts.filter(Boolean).join(' · ')
}

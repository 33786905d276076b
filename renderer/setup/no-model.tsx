import { type SubmitEvent, useState } from 'react'
import type { Preset } from '../../main/assistant/models/presets.ts'
import { api } from '../engine/api.ts'
import { useCanOperate } from '../engine/state.ts'
import { useRequest } from '../engine/use-request.ts'
import { Problem } from '../ui/problem.tsx'
import { openSetup } from './open-setup.ts'
import { useFetched } from './use-fetched.ts'

const askProviders = () => api.setup.providers()

/** The way to a first model, and a short cut for each provider whose key is already at hand. */
export function NoModel() {
  const presets = useFetched(askProviders).value?.presets ?? []
  const ready = presets.filter(({ hasKey, baseUrl }) => hasKey && baseUrl)
  const canOperate = useCanOperate()
  if (!canOperate) return null

  return (
    <div className="no-model stack small">
      <p className="muted">
        No model is configured.{' '}
        <button type="button" className="link" onClick={() => openSetup('models', true)}>
          How to add one
        </button>
      </p>
      {ready.map((preset) => (
        <Offer key={preset.name} preset={preset} />
      ))}
    </div>
  )
}

function Offer({ preset }: { preset: Preset }) {
  const [model, setModel] = useState(preset.exampleModel)
  const { attempt, pending, problem, dismiss } = useRequest()

  async function add() {
    const { revision, sections } = await api.setup.file()
    if (sections.models.length > 0) {
      throw new Error('The lab file has a model already, which is not in use yet. See Setup.')
    }

    const value = { provider: preset.name, model: model.trim() }
    await api.setup.edit({ revision, edit: { action: 'add', section: 'models', name: '', value } })
  }

  function submit(event: SubmitEvent) {
    event.preventDefault()
    if (!pending) void attempt(add)
  }

  return (
    <form className="stack" onSubmit={submit}>
      <div className="row" title={`With the key in ${preset.keyVariable}`}>
        <input
          className="field"
          aria-label={`${preset.title} model`}
          required
          value={model}
          onChange={(event) => setModel(event.target.value)}
        />
        <button type="submit" className="button" aria-disabled={pending}>
          Use {preset.title}
        </button>
      </div>
      <Problem text={problem} onDismiss={dismiss} />
    </form>
  )
}

import { Check } from 'lucide-react'
import { useState } from 'react'
import { messageOf } from '../../common/errors.ts'
import type { JsonObject } from '../../common/json.ts'
import type { Providers } from '../../main/server/setup/contract.ts'
import { api } from '../engine/api.ts'
import { useRequest } from '../engine/use-request.ts'
import { Problem } from '../ui/problem.tsx'
import { type Editing, keysOf, textOf } from './editing.ts'
import { apiKeyOf, type Key, KeyInput, keyOf } from './key-input.tsx'
import { Form, Labelled, TextInput } from './parts.tsx'
import { useFetched } from './use-fetched.ts'

type Draft = { provider: string; model: string; baseUrl: string; key: Key }

/** It tells only of the very draft that was tried. With no outcome, it is still being asked. */
type Trial = { draft: Draft; ms?: number; problem?: string }

const askProviders = () => api.setup.providers()

export function ModelForm(editing: Editing) {
  const { value, problem } = useFetched(askProviders)
  return value ? <LoadedForm {...editing} {...value} /> : <Problem text={problem} />
}

function LoadedForm({
  entry,
  editOf,
  save,
  presets,
  hasKeychain,
  ...editing
}: Editing & Providers) {
  const written = keysOf(entry)
  const likeliest = presets.find(({ hasKey }) => hasKey) ?? presets[0]
  const [draft, setDraft] = useState(draftOf({ provider: likeliest?.name, ...written }))
  const [trial, setTrial] = useState<Trial>()
  const request = useRequest()

  function change(changed: Partial<Draft>) {
    setDraft({ ...draft, ...changed })
    request.dismiss()
  }

  function proposal() {
    const { provider, model, baseUrl, key } = draft
    const value = {
      ...written,
      provider,
      protocol: provider === written.provider ? written.protocol : undefined,
      model: model.trim(),
      baseUrl: baseUrl.trim() || undefined,
      apiKey: apiKeyOf(key),
    }
    return { edit: editOf(entry?.name ?? '', value), key: key.secret.trim() || undefined }
  }

  async function test() {
    const begun: Trial = { draft }
    const end = (outcome: Partial<Trial>) => {
      setTrial((latest) => (latest === begun ? { draft, ...outcome } : latest))
    }

    setTrial(begun)
    request.dismiss()
    try {
      const { edit, key } = proposal()
      end({ ms: (await editing.test(edit, key)).ms })
    } catch (error) {
      end({ problem: messageOf(error) })
    }
  }

  async function submit() {
    const { edit, key } = proposal()
    setTrial(undefined)
    await save(edit, key)
  }

  const ofDraft = trial?.draft === draft ? trial : undefined
  const testing = <ConnectionTest trial={ofDraft} test={test} />

  return (
    <Form request={request} action="Save" onSubmit={submit} beside={testing}>
      <Fields {...{ draft, presets, hasKeychain, change }} />
      <Problem text={ofDraft?.problem} />
    </Form>
  )
}

function ConnectionTest({ trial, test }: { trial: Trial | undefined; test(): Promise<void> }) {
  const ms = trial?.ms
  const isAsking = trial !== undefined && ms === undefined && !trial.problem

  return (
    <>
      <button
        type="button"
        className="button"
        aria-disabled={isAsking}
        onClick={({ currentTarget: { form } }) => {
          if (!isAsking && form?.reportValidity()) void test()
        }}
      >
        Test the connection
      </button>
      <p className="row" role="status">
        {isAsking && 'Asking…'}
        {ms !== undefined && (
          <>
            <Check /> It answered in {(ms / 1000).toFixed(1)} s.
          </>
        )}
      </p>
    </>
  )
}

type FieldsProps = Pick<Providers, 'presets' | 'hasKeychain'> & {
  draft: Draft
  change(changed: Partial<Draft>): void
}

function Fields({ draft, presets, hasKeychain, change }: FieldsProps) {
  const preset = presets.find(({ name }) => name === draft.provider)

  return (
    <>
      <Labelled label="Provider">
        {(id) => (
          <select
            id={id}
            className="field"
            value={draft.provider}
            // One provider's key and address must never be carried over to another.
            onChange={(event) => change(draftOf({ provider: event.target.value }))}
          >
            {presets.map(({ name, title }) => (
              <option key={name} value={name}>
                {title}
              </option>
            ))}
          </select>
        )}
      </Labelled>
      <TextInput
        label="Model"
        hint="As the provider spells it. Choose one that sees images and calls tools."
        placeholder={preset && `Such as ${preset.exampleModel}`}
        required
        value={draft.model}
        onChange={(model) => change({ model })}
      />
      <TextInput
        label="Address"
        hint={preset?.baseUrl && "Leave it empty for the provider's usual one."}
        placeholder={preset?.baseUrl ?? preset?.exampleUrl}
        required={!preset?.baseUrl}
        value={draft.baseUrl}
        onChange={(baseUrl) => change({ baseUrl })}
      />
      <KeyInput
        preset={preset}
        hasKeychain={hasKeychain}
        value={draft.key}
        onChange={(key) => change({ key })}
      />
    </>
  )
}

function draftOf({ provider, model, baseUrl, apiKey }: JsonObject): Draft {
  return {
    provider: textOf(provider),
    model: textOf(model),
    baseUrl: textOf(baseUrl),
    key: keyOf(textOf(apiKey)),
  }
}

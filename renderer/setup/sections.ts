import type { ComponentType } from 'react'
import type { LabDescription } from '../../main/lab/description.ts'
import type { Entry, Section } from '../../main/lab/edit/edits.ts'
import type { LabFile } from '../../main/server/setup/contract.ts'
import { withSymbols } from '../ui/wording.ts'
import { type Editing, keysOf, textOf } from './editing.ts'
import { InstrumentForm } from './instrument-form.tsx'
import { LimitForm, numberParameter } from './limit-form.tsx'
import { ModelForm } from './model-form.tsx'
import { SafeValueForm } from './safe-value-form.tsx'
import { ServerForm } from './server-form.tsx'

type SectionView = {
  readonly add: string
  readonly about: string
  readonly empty: string
  readonly Form: ComponentType<Editing>
  describe(entry: Entry, lab: LabDescription): { title: string; about: string }
  /** How the running lab falls short of an entry that it has read. */
  caveat?(entry: Entry, lab: LabDescription): string | undefined
}

export const SECTIONS: Readonly<Record<Section, SectionView>> = {
  models: {
    add: 'Add a model',
    about: 'The first is asked, and the next if that fails.',
    empty: 'No model yet. Scans, autofocus and the other numerical workflows need none.',
    Form: ModelForm,
    describe(entry) {
      const { model, provider, baseUrl } = keysOf(entry)
      return { title: textOf(model), about: listed(provider, baseUrl) }
    },
  },

  instruments: {
    add: 'Add an instrument',
    about: 'Any change reconnects them all, once nothing is running.',
    empty: 'No instrument yet. Add one, or try an example lab.',
    Form: InstrumentForm,
    describe(entry) {
      const { driver, path, host, config, module, class: kind, station } = keysOf(entry)
      const source = path ?? host ?? config ?? module ?? kind ?? station
      return { title: entry.name, about: listed(driver, source) }
    },
    caveat: troubleOf,
  },

  mcpServers: {
    add: 'Add an MCP server',
    about: "A server's tools join the lab's, under its name.",
    empty: "No server yet. You can paste one from another client's settings.",
    Form: ServerForm,
    describe(entry) {
      const { command, args = [], url } = keysOf(entry)
      const reach = url ?? [command, args].flat().join(' ')
      return { title: entry.name, about: listed(reach) }
    },
    caveat: troubleOf,
  },

  limits: {
    add: 'Add a limit',
    about: 'A limit narrows what a driver allows, for you and for models alike.',
    empty: "No limits yet, other than the drivers' own.",
    Form: LimitForm,
    describe({ name, value }, lab) {
      const unit = numberParameter(lab, name)?.unit ?? ''
      return { title: name, about: withSymbols(`${[value].flat().join(' to ')} ${unit}`) }
    },
    caveat: caveatOnLimit,
  },

  safeState: {
    add: 'Add a safe value',
    about: 'These are set on Stop, when something fails, and when the lab is left alone.',
    empty: 'No safe state yet. Name the shutter, or whatever else should be off.',
    Form: SafeValueForm,
    describe({ name, value }, lab) {
      const unit = numberParameter(lab, name)?.unit ?? ''
      return { title: name, about: withSymbols(`${value} ${unit}`) }
    },
    caveat: ({ name }, lab) => ownerOf(name, lab)?.offline ?? undefined,
  },
}

/** The file's entries, and those that have left it but still hold, each with what isn't as it says. */
export function standingOf(section: Section, file: LabFile, lab: LabDescription) {
  const [written, running] = [file.sections[section], file.inForce[section]]
  const { describe, caveat } = SECTIONS[section]
  const isSame = (a: Entry, b: Entry) => JSON.stringify(a) === JSON.stringify(b)
  const titleOf = (entry: Entry) => describe(entry, lab).title

  function noteOn(entry: Entry): string | undefined {
    if (running.some((each) => isSame(each, entry))) {
      const fault = lab.faults.find(
        ({ path }) => path[0] === section && `${path[1]}` === entry.name,
      )
      return fault ? `${fault.part} is out of use. ${fault.message}` : caveat?.(entry, lab)
    }
    const earlier = running.find((each) => titleOf(each) === titleOf(entry))
    return `Not in force yet.${earlier ? ` Until then: ${describe(earlier, lab).about.trim()}.` : ''}`
  }

  const removed = running.filter((entry) => !written.map(titleOf).includes(titleOf(entry)))
  return { entries: written.map((entry) => ({ entry, note: noteOn(entry) })), removed }
}

function troubleOf({ name }: Entry, lab: LabDescription): string | undefined {
  const { connecting, offline } = lab.instruments.find((each) => each.name === name) ?? {}
  return connecting ?? offline ?? undefined
}

function ownerOf(id: string, lab: LabDescription) {
  return lab.instruments.find((each) => id.startsWith(`${each.name}.`))
}

function caveatOnLimit({ name, value }: Entry, lab: LabDescription): string | undefined {
  const { limits, unit } = numberParameter(lab, name) ?? {}
  const owner = ownerOf(name, lab)
  if (!limits) return owner?.offline ? `Not checked while ${owner.name} is away.` : undefined

  const isAsWritten = JSON.stringify(limits) === JSON.stringify(value)
  const why = JSON.stringify(value).includes('${') ? '' : ', since the driver allows no more'
  return isAsWritten ? undefined : `In force: ${limits.join(' to ')} ${unit}${why}.`
}

function listed(...parts: unknown[]): string {
  return parts.filter(Boolean).join(' · ')
}

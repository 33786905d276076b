import { randomBytes } from 'node:crypto'
import { InputError } from '../../../common/errors.ts'
import { isJsonObject, type JsonObject } from '../../../common/json.ts'
import { type Keychain, keychainName } from '../../assistant/models/keychain.ts'
import { modelOf } from '../../assistant/models/providers.ts'
import { type ModelTrial, tryModel } from '../../assistant/models/try-model.ts'
import type { LabDescription } from '../../lab/description.ts'
import { type Edit, entriesOf, nameAfter, withEdit } from '../../lab/edit/edits.ts'
import {
  CHANGED_MEANWHILE,
  readLabText,
  replaceLabText,
  revisionOf,
} from '../../lab/edit/lab-text.ts'
import { checkNothingOrphaned } from '../../lab/edit/orphans.ts'
import { contentOf, rewrite } from '../../lab/edit/rewrite.ts'
import type { Engine } from '../../lab/engine.ts'
import { inheritExperiments } from '../../lab/experiments.ts'
import { faultAt } from '../../lab/fault.ts'
import { BUILT_IN_LAB, parseLab, readLab } from '../../lab/file/read-lab.ts'
import type { LabConfig } from '../../lab/lab-config.ts'
import { savedLab, savedLabFile } from '../../lab/locations.ts'
import { fingerprintOf } from '../address-book.ts'
import type { HostedLab } from '../hosted-lab.ts'
import type { Change, Changes } from './changes.ts'
import type { LabFile, Outcome, Proposal } from './contract.ts'

/** Changes the open lab's file. The built-in lab's first change makes the user's saved lab. */
export class Editor {
  readonly #hostedLab: HostedLab
  readonly #changes: Changes
  readonly #keychain: Keychain | undefined

  constructor(hostedLab: HostedLab, changes: Changes, keychain: Keychain | undefined) {
    this.#hostedLab = hostedLab
    this.#changes = changes
    this.#keychain = keychain
  }

  get file(): string {
    return this.#hostedLab.plan.location.lab ?? savedLabFile()
  }

  async describe(): Promise<LabFile> {
    const file = this.file
    const text = await readLabText(file)
    const content = contentOf(text ?? BUILT_IN_LAB, file)

    return {
      file,
      revision: revisionOf(file, text),
      isChanged: fingerprintOf(file) !== this.#hostedLab.plan.fingerprint,
      sections: sectionsOf(content),
      python: typeof content.python === 'string' ? content.python : null,
      inForce: sectionsOf(contentOf(this.#hostedLab.plan.config.text, file)),
    }
  }

  /** `makeWay` comes once the edit is known to be well-formed, and before anything is written. */
  async edit({ revision, edit, key }: Proposal, makeWay: () => Promise<void>): Promise<Outcome> {
    const name = key ? newKeyName() : undefined
    const { file, before, after, config } = await this.#draft(revision, withKeyName(edit, name))
    await makeWay()
    if (name && key) await this.#requireKeychain().set(name, key.trim())

    const added = name ? [name] : []
    const kept = keyNamesOf(config)
    const dropped = keyNamesOf(this.#hostedLab.plan.config).filter((old) => !kept.includes(old))
    try {
      this.#changes.checkRoomFor('file')
      if (!replaceLabText(file, before, after)) throw new InputError(CHANGED_MEANWHILE)
    } catch (error) {
      this.#forget(added)
      throw error
    }

    return this.#reopen('The change to the lab file', file, {
      config,
      check: (engine) => checkEdited(edit, engine, config),
      onOpen: () => this.#forget(dropped),
      undo: () => replaceLabText(file, after, before) && this.#forget(added),
    })
  }

  async testModel({ revision, edit, key }: Proposal): Promise<ModelTrial> {
    const { config } = await this.#draft(revision, edit)
    const isModel = 'value' in edit && edit.section === 'models'
    const chosen = isModel && config.models.at(edit.action === 'add' ? -1 : Number(edit.name))
    if (!chosen) throw new InputError('Only a model that is added or changed can be tested.')
    if (chosen.fault) throw new InputError(chosen.fault)

    const model = modelOf({ ...chosen, ...(key && { apiKey: key }) }, this.#keychain)
    return this.#hostedLab.slot.aside(tryModel(model))
  }

  async reload(): Promise<Outcome> {
    const lab = this.#hostedLab.plan.location.lab ?? savedLab()
    // The change itself reads the file again, and tells what is wrong with it.
    const config = await readLab(lab, { keychain: this.#keychain }).catch(() => undefined)

    this.#changes.checkRoomFor('file')
    return this.#reopen('Reloading the lab file', lab, { config })
  }

  /** The file as an edit would leave it, which the lab's own reader has found good. */
  async #draft(revision: string, edit: Edit) {
    const file = this.file
    const before = await readLabText(file)
    if (revision !== revisionOf(file, before)) throw new InputError(CHANGED_MEANWHILE)

    const text = before ?? BUILT_IN_LAB
    const content = contentOf(text, file)
    const wanted = withEdit(content, edit)
    checkNothingOrphaned(content, wanted)

    const after = rewrite(text, file, wanted)
    return { file, before, after, config: await parseLab(after.replace(/^\ufeff/, ''), { file }) }
  }

  /** Commands look for a new saved lab as soon as it exists, and must then find this engine. */
  #reopen(
    title: string,
    lab: string | null,
    details: Pick<Change, 'config' | 'check' | 'onOpen' | 'undo'>,
  ) {
    const { location } = this.#hostedLab.plan
    const disinherit = lab !== null && location.lab === null ? inheritExperiments(lab) : undefined

    return this.#changes.request({
      ...details,
      title,
      kind: 'file',
      to: { ...location, lab },
      undo() {
        details.undo?.()
        if (savedLab() === null) disinherit?.()
      },
    })
  }

  #requireKeychain(): Keychain {
    if (this.#keychain) return this.#keychain
    throw new InputError('There is no keychain here. Name an environment variable instead.')
  }

  /** A key that can't be deleted stays behind encrypted, which is no reason to fail a change. */
  #forget(names: readonly string[]): void {
    for (const name of names) this.#keychain?.delete(name).catch(() => undefined)
  }
}

function sectionsOf(content: JsonObject): LabFile['sections'] {
  return {
    models: entriesOf(content, 'models'),
    instruments: entriesOf(content, 'instruments'),
    mcpServers: entriesOf(content, 'mcpServers'),
    limits: entriesOf(content, 'limits'),
    safeState: entriesOf(content, 'safeState'),
  }
}

/**
 * An entry that turns out wrong is taken back while its form is still open. One that only awaits its
 * variable stays, since that can be set only for the next launch.
 */
function checkEdited(edit: Edit, { description }: Engine, config: LabConfig): void {
  const edits = edit.action === 'several' ? edit.edits : [edit]

  for (const each of edits.filter((it) => 'value' in it)) {
    const path = [each.section, nameAfter(each)]
    if (faultAt(config.faults, ...path)) continue

    const mistake = faultAt(description.faults, ...path)?.message
    const failure =
      each.section === 'instruments' && failureOf(nameAfter(each), description, config)
    if (mistake || failure) throw new InputError(mistake || failure || '')
  }
}

/** An instrument that is merely away stays, unless its driver would not try it again by itself. */
function failureOf(name: string, { instruments }: LabDescription, config: LabConfig) {
  const { offline, connecting, isReleased } = instruments.find((it) => it.name === name) ?? {}
  const { isRetriedOnlyWhenAsked } = config.instruments.find((it) => it.name === name) ?? {}
  return isRetriedOnlyWhenAsked && !connecting && !isReleased && offline
}

/** A new name each time, so that the old key is still there if the change is taken back. */
function newKeyName(): string {
  return `FIDUCIAL_KEY_${randomBytes(3).toString('hex').toUpperCase()}`
}

function withKeyName(edit: Edit, name: string | undefined): Edit {
  if (name === undefined) return edit
  if ('value' in edit && edit.section === 'models' && isJsonObject(edit.value)) {
    return { ...edit, value: { ...edit.value, apiKey: `keychain:${name}` } }
  }
  throw new InputError('Only a model takes a key.')
}

function keyNamesOf({ models }: LabConfig): string[] {
  return models.flatMap(({ apiKey }) => keychainName(apiKey) ?? [])
}

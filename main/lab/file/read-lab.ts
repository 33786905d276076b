import { basename, dirname, extname, resolve } from 'node:path'
import { z } from 'zod'
import { readText } from '../../../common/yaml/read-text.ts'
import { validate } from '../../../common/yaml/validate.ts'
import { parseSource, type Source } from '../../../common/yaml/yaml-source.ts'
import { drivers as builtInDrivers, type DriverCatalogue } from '../../../instruments/drivers.ts'
import type { Keychain } from '../../assistant/models/keychain.ts'
import type { ModelConfig } from '../../assistant/models/model-config.ts'
import { DelegationBounds } from '../../assistant/team/bounds.ts'
import { webApproval } from '../../assistant/web/settings.ts'
import { type WorkspaceConfig, WorkspaceSection } from '../../assistant/workspace/settings.ts'
import type { Recorder } from '../../export/traces/recorder.ts'
import type { TracesConfig, TracesSection } from '../../export/traces/settings.ts'
import { withPolicy } from '../../tasks/workflow.ts'
import { faultAt } from '../fault.ts'
import type { LabConfig } from '../lab-config.ts'
import { MAX_LAB_FILE_BYTES, resolvePath, resolveProgram, skillsFolder } from '../locations.ts'
import { configureInstruments } from './instruments.ts'
import { LabSchema } from './lab-schema.ts'
import { loadOwn, type OwnKind } from './own-modules.ts'
import { withoutSecrets } from './secrets.ts'
import { withoutUnsetParts } from './unset-variables.ts'

export const BUILT_IN_LAB = 'instruments:\n  scope:\n    driver: simulated-microscope\n'

const SAFE_AFTER_MS = 5 * 60_000

export interface LabOptions {
  /** Drivers to offer besides the built-in ones. */
  readonly drivers?: DriverCatalogue
  readonly keychain?: Keychain | undefined
}

type Sections = {
  readonly workspace?: WorkspaceConfig | null | undefined
  readonly readOnly?: boolean | null | undefined
}

/** Reads a lab file, or with null the built-in lab. Nothing is connected. */
export async function readLab(file: string | null, options: LabOptions = {}): Promise<LabConfig> {
  const text = file === null ? BUILT_IN_LAB : await readText(file, MAX_LAB_FILE_BYTES)
  return parseLab(text, { ...options, file })
}

/** `file` names the lab, and anchors its relative paths. It isn't read. */
export async function parseLab(
  text: string,
  options: LabOptions & { readonly file?: string | null } = {},
): Promise<LabConfig> {
  const file = options.file ? resolve(options.file) : null
  const whole = parseSource(text, file ?? 'The lab')
  const { source, faults } = withoutUnsetParts(whole)
  const lab = validate(source, [], LabSchema)
  if (lab.budget?.cost) checkPrices(lab.models ?? [], source)

  const catalogue = { ...builtInDrivers, ...options.drivers }
  const folder = file ? dirname(file) : process.cwd()
  const instruments = await configureInstruments(lab, { source, faults, catalogue, folder })

  function loadEach<Kind extends OwnKind>(kind: Kind, key: string, paths?: string[] | null) {
    const load = (path: string, index: number) =>
      loadOwn(kind, resolvePath(path, folder), (problem) => source.errorAt([key, index], problem))
    return Promise.all((paths ?? []).map(load))
  }

  return {
    name: file ? basename(file, extname(file)) : 'Simulated lab',
    file,
    instruments,
    limits: lab.limits ?? {},
    maxStep: lab.maxStep ?? {},
    safeState: lab.safeState ?? {},
    safeTexts: validate(source, ['safeState'], z.record(z.string(), z.string())),
    safeAfterMs: lab.safeAfter ?? SAFE_AFTER_MS,
    interlocks: lab.interlocks ?? [],
    budget: lab.budget ?? {},
    delegation: lab.delegation ?? DelegationBounds.parse({}),
    readOnly: lab.readOnly ?? false,
    approval: [
      ...Object.entries(lab.approval ?? {}).map(([pattern, verdict]) => ({ pattern, verdict })),
      ...webApproval(lab.web),
    ],
    models: (lab.models ?? []).map((model, index) => {
      return { ...model, fault: faultAt(faults, 'models', index)?.message }
    }),
    a2a: lab.a2a ?? undefined,
    keychain: options.keychain,
    workspace: configureWorkspace(lab, folder),
    webhook: lab.webhook ?? undefined,
    knowledge: {
      memory: lab.memory ?? {},
      folders: (lab.documents ?? []).map((path) => resolvePath(path, folder)),
      retrievers: await loadEach('Retriever', 'retrievers', lab.retrievers),
      embeddings: lab.embeddings ?? undefined,
      reranker: lab.reranker ?? undefined,
      skills: {
        lab: (lab.skills ?? []).map((path) => resolvePath(path, folder)),
        user: skillsFolder(),
      },
    },
    web: lab.web ?? {},
    tools: await loadEach('Tool', 'tools', lab.tools),
    workflows: (await loadEach('Workflow', 'workflows', lab.workflows)).map(withPolicy),
    traces: lab.traces ? await configureTraces(lab.traces, source, folder) : undefined,
    text,
    recorded: withoutSecrets(whole.written),
    faults,
    errorAt: source.errorAt,
  }
}

/** Only these of a lab's instruments. No other driver or module is loaded. */
export async function parseInstruments(text: string, file: string, names: readonly string[]) {
  const { source, faults } = withoutUnsetParts(parseSource(text, file))
  const { instruments, mcpServers, python } = validate(source, [], LabSchema)
  const named = <Entry>(section?: Record<string, Entry> | null) =>
    Object.fromEntries(Object.entries(section ?? {}).filter(([name]) => names.includes(name)))

  const lab = { instruments: named(instruments), mcpServers: named(mcpServers), python }
  const reading = { source, faults, catalogue: builtInDrivers, folder: dirname(file) }
  return { instruments: await configureInstruments(lab, reading), errorAt: source.errorAt }
}

function checkPrices(models: readonly ModelConfig[], source: Source): void {
  const unpriced = models.findIndex(({ price }) => !price)
  if (unpriced < 0) return

  const advice = 'Add price: { input, output }, in US dollars for a million tokens, or 0 if free.'
  throw source.errorAt(
    ['models', unpriced],
    `budget.cost can't count a model with no price. ${advice}`,
  )
}

async function configureTraces(
  section: z.infer<typeof TracesSection>,
  source: Source,
  folder: string,
): Promise<TracesConfig> {
  const recorders: Recorder[] = []

  for (const [index, path] of section.recorders.entries()) {
    const refuse = (problem: string) => source.errorAt(['traces', 'recorders', index], problem)
    const recorder = await loadOwn('Recorder', resolvePath(path, folder), refuse)

    if (recorders.some(({ name }) => name === recorder.name)) {
      throw refuse(`Two recorders are named "${recorder.name}". Rename one.`)
    }
    recorders.push(recorder)
  }
  return { ...section, file: section.file && resolvePath(section.file, folder), recorders }
}

function configureWorkspace(lab: Sections, folder: string): WorkspaceConfig {
  const { python, sandbox, timeoutMs, readable } = lab.workspace ?? WorkspaceSection.parse({})

  return {
    timeoutMs,
    python: resolveProgram(python, folder),
    readable: readable.map((path) => resolvePath(path, folder)),

    // Outside the sandbox, code could move an instrument.
    sandbox: lab.readOnly && sandbox === 'auto' ? 'required' : sandbox,
  }
}

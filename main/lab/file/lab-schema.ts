import { z } from 'zod'
import type { Value } from '../../../instruments/contract.ts'
import {
  EmbeddingsConfig,
  MemoryConfig,
  RerankerConfig,
} from '../../assistant/knowledge/search/settings.ts'
import { ModelConfig } from '../../assistant/models/model-config.ts'
import { DelegationBounds } from '../../assistant/team/bounds.ts'
import { WebConfig } from '../../assistant/web/settings.ts'
import { WorkspaceSection } from '../../assistant/workspace/settings.ts'
import { TracesSection } from '../../export/traces/settings.ts'
import { WebhookAddress } from '../webhook/post.ts'
import { A2aSchema } from './a2a-schema.ts'
import { BudgetSchema, Duration, InterlockSchema, Limits } from './guard-schemas.ts'

const InstrumentName = z
  .string()
  .regex(/^\p{L}[\p{L}\p{N}_-]*$/u, {
    error: 'A name begins with a letter, and holds only letters, digits, "_" and "-": no dots.',
  })
  .refine((name) => name !== 'image', 'This name is taken by the image tools. Choose another.')
  .refine((name) => name !== 'blackboard', 'This name is taken by flows. Choose another.')
  .refine((name) => name !== 'memory', 'This name is taken by memory.save. Choose another.')
  .refine((name) => name !== 'documents', 'This name is taken by documents.search. Choose another.')
  .refine((name) => name !== 'workspace', 'This name is taken by the file tools. Choose another.')
  .refine((name) => name !== 'skill', 'This name is taken by skill.load. Choose another.')
  .refine((name) => name !== 'profile', 'This name is taken by profile.fit. Choose another.')
  .refine((name) => name !== 'position', 'This name is taken by position.save. Choose another.')

const Setting = z
  .custom<Value | boolean>(
    (value) => ['string', 'boolean'].includes(typeof value) || Number.isFinite(value),
    "Expected a number, or one of the parameter's choices, or its text.",
  )
  .transform((value) => (typeof value === 'boolean' ? String(value) : value))

/** Any section may be left empty. The rest of an instrument's keys are its driver's to check. */
export const LabSchema = z.strictObject({
  instruments: z.record(InstrumentName, z.looseObject({ driver: z.string() })).nullish(),
  limits: z.record(z.string(), Limits).nullish(),
  safeState: z.record(z.string(), Setting).nullish(),
  safeAfter: Duration.nullish(),
  approval: z.record(z.string(), z.enum(['allow', 'ask', 'deny'])).nullish(),
  models: z.array(ModelConfig).nullish(),
  mcpServers: z.record(InstrumentName, z.looseObject({})).nullish(),
  remoteAgents: z.record(InstrumentName, z.looseObject({})).nullish(),
  a2a: A2aSchema.nullish(),
  interlocks: z.array(InterlockSchema).nullish(),
  maxStep: z.record(z.string(), z.number().positive()).nullish(),
  budget: BudgetSchema.nullish(),
  delegation: DelegationBounds.nullish(),
  webhook: WebhookAddress.nullish(),
  readOnly: z.boolean().nullish(),
  python: z.string().min(1).nullish(),
  traces: TracesSection.nullish(),
  tools: z.array(z.string()).nullish(),
  workflows: z.array(z.string()).nullish(),
  workspace: WorkspaceSection.nullish(),
  memory: MemoryConfig.nullish(),
  documents: z.array(z.string().min(1)).nullish(),
  retrievers: z.array(z.string()).nullish(),
  embeddings: EmbeddingsConfig.nullish(),
  reranker: RerankerConfig.nullish(),
  skills: z.array(z.string().min(1)).nullish(),
  web: WebConfig.nullish(),
})

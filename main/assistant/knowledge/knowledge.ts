import { dirname, join } from 'node:path'
import type { Tool } from '../../executor/tool.ts'
import { documentTools } from './documents/document-tools.ts'
import { Library } from './documents/library.ts'
import type { Retriever } from './documents/retriever.ts'
import { type Listener, memoryListener } from './memory/attend.ts'
import { Memory } from './memory/memory.ts'
import { type AsideFor, memoryTools } from './memory/memory-tools.ts'
import type { EmbeddingsConfig, MemoryConfig, ServiceConfig } from './search/settings.ts'
import type { SkillPlaces } from './skills/find-skills.ts'
import { skillTool } from './skills/skill-tool.ts'
import { Skills } from './skills/skills.ts'

export type KnowledgeConfig = {
  readonly memory: MemoryConfig
  /** Absolute paths. */
  readonly folders: readonly string[]
  readonly retrievers: readonly Retriever[]
  readonly embeddings: EmbeddingsConfig | undefined
  readonly reranker: ServiceConfig | undefined
  readonly skills: SkillPlaces
}

const USUAL_RECALL = 5

/** Indexing waits this long, so that neither start-up nor a short command competes with it. */
const INDEX_DELAY_MS = 3000

/** A lab's notes, documents and skills. Making it opens nothing. */
export class Knowledge {
  readonly memory: Memory
  readonly library: Library | undefined
  readonly skills: Skills
  readonly tools: readonly Tool[]
  readonly listener: Listener
  #asideFor: AsideFor | undefined
  #indexing: NodeJS.Timeout | undefined

  /** `lab` is what the notebook, a file, knows this lab by. */
  constructor(config: KnowledgeConfig, notebook: string, lab: string) {
    const { memory, folders, embeddings } = config
    const index = join(dirname(notebook), 'fiducial-documents.sqlite')

    this.memory = new Memory(notebook, memory.namespace ?? lab, embeddings)
    this.library = folders.length > 0 ? new Library(index, lab, folders, embeddings) : undefined
    this.skills = new Skills(config.skills)
    this.listener = memoryListener(this.memory, memory.recall ?? USUAL_RECALL)
    this.tools = [
      ...memoryTools(this.memory, (place, signal) => this.#asideFor?.(place, signal)),
      ...documentTools({ ...config, library: this.library }),
      skillTool(this.skills),
    ]
  }

  /** Called once the engine runs. If indexing fails, the next search meets that and reports it. */
  start(asideFor: AsideFor): void {
    const refresh = () => this.library?.refresh().catch(() => undefined)
    this.#asideFor = asideFor
    this.#indexing = setTimeout(refresh, INDEX_DELAY_MS).unref()
  }

  async close(): Promise<void> {
    clearTimeout(this.#indexing)
    await Promise.all([this.memory.close(), this.library?.close()])
  }
}

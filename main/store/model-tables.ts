import { withParents } from './lineage.ts'
import type { AssistantMessage } from './message-records.ts'
import type { ModelAttempt, ModelUse, Purpose, Usage } from './model-records.ts'
import type { Store } from './store.ts'
import type { Place } from './table.ts'

/** Records a call in the next commit, and adds it to the totals of its run and of those above. */
export function recordModelCall(
  store: Store,
  place: Place,
  call: ModelAttempt & { readonly purpose: Purpose },
): void {
  store.defer(() => {
    store.modelCalls.append(place, call)
    if (!call.usage) return

    for (const { id } of withParents(store, place.run)) {
      const { usage } = store.runs.get(id)
      const models = withCall(usage?.models ?? [], call, call.usage)
      store.runs.update(id, { usage: { ...usage, models } })
    }
  })
}

function withCall(uses: readonly ModelUse[], call: ModelAttempt, usage: Usage): ModelUse[] {
  const { provider, model, cost, estimated } = call
  const before = uses.find((use) => use.provider === provider && use.model === model)
  if (!before) return [...uses, { provider, model, calls: 1, ...usage, cost, estimated }]

  return uses.with(uses.indexOf(before), {
    ...before,
    calls: before.calls + 1,
    input: before.input + usage.input,
    output: before.output + usage.output,
    cacheRead: before.cacheRead + usage.cacheRead,
    cacheWrite: before.cacheWrite + usage.cacheWrite,
    cost: before.cost === null || cost === null ? null : before.cost + cost,
    estimated: before.estimated || estimated,
  })
}

/** What a model that can see has said of a frame. */
export function captionOf(store: Store, frame: number): string | undefined {
  return store.sql<{ text: string }>('SELECT text FROM captions WHERE frame = ?').get(frame)?.text
}

export function keepCaption(store: Store, frame: number, { model, text }: AssistantMessage): void {
  const insert = store.sql('INSERT OR IGNORE INTO captions VALUES (?, ?, ?)')
  store.defer(() => insert.run(frame, model, text))
}

/** The cache of exact replies. Expired ones are deleted as new ones come. */
export function replyCacheOf(store: Store) {
  return {
    find(digest: string, since: number): AssistantMessage | undefined {
      const source = 'SELECT body FROM cachedReplies WHERE digest = ? AND at > ? AND expiresAt > ?'
      const row = store.sql<{ body: string }>(source).get(digest, since, store.clock.now())
      return row && JSON.parse(row.body)
    },

    keep(digest: string, reply: AssistantMessage, expiresAt: number): void {
      const at = store.clock.now()
      store.defer(() => {
        store.sql('DELETE FROM cachedReplies WHERE expiresAt <= ?').run(at)
        store
          .sql('INSERT OR REPLACE INTO cachedReplies VALUES (?, ?, ?, ?)')
          .run(digest, at, Math.ceil(expiresAt), JSON.stringify(reply))
      })
    },
  }
}

import { LRUCache } from 'lru-cache'
import { fixedContrastOf } from '../../common/frames/contrast.ts'
import type { Preview } from '../../common/frames/preview.ts'
import { OVERVIEW_SIDE } from '../../common/frames/pyramid.ts'
import type { Store } from '../store/store.ts'

const CACHE_BYTES = 16 * 1024 * 1024

/** Draws frames as models and thumbnails show them, keeping the recent ones. */
export function previewsOf(store: Store): (frame: number) => Promise<Preview> {
  const cache = new LRUCache<number, Preview>({
    maxSize: CACHE_BYTES,
    sizeCalculation: ({ bytes }) => bytes.length,
    ignoreFetchAbort: true,
    async fetchMethod(id) {
      const { renderPreview } = await import('../../common/frames/preview.ts')
      const contrast = fixedContrastOf(store.frames.get(id))
      return renderPreview(await store.frames.overview(id, OVERVIEW_SIDE), { contrast })
    },
  })
  return (frame) => cache.forceFetch(frame)
}

import { X } from 'lucide-react'
import { useState } from 'react'
import { useIsLive, useLab } from '../engine/state.ts'
import { Problem } from '../ui/problem.tsx'
import type { Area } from './area.ts'
import { Bounds, useBounds } from './bounds.tsx'
import { changeLook, select } from './map-state.ts'
import { SearchChoice } from './search-choice.tsx'
import { useAreaActions } from './use-area-actions.ts'
import type { Scene } from './use-scene.ts'

type Props = { scene: Scene; area: Area; side: 'top' | 'bottom' }

export function SelectionCard({ scene, area, side }: Props) {
  const { name, unit, imager } = scene.stage
  const hasModel = useLab().models.length > 0
  const actions = useAreaActions(scene, area)
  const bounds = useBounds(area, (selection) => changeLook(name, { selection, view: null }))
  const [isSearching, setSearching] = useState(false)
  const isReady = useIsLive() && !actions.pending && !bounds.problem

  const action = (title: string, run: () => unknown, lack?: string | false) => (
    <button
      type="button"
      className="button"
      aria-disabled={!isReady || Boolean(lack)}
      title={lack || undefined}
      onClick={() => isReady && !lack && run()}
    >
      {title}
    </button>
  )

  const noImager = !imager && `${name} takes no images`
  const noFrame = !actions.source && 'No frame shows this area. Acquire it first'
  const noModel = !hasModel && 'There is no model to read a message'

  return (
    <section className={`selection-card stack ${side}`} aria-label="Selected area">
      <div className="row">
        <Bounds bounds={bounds} unit={unit} />
        <button
          type="button"
          className="button quiet"
          aria-label="Clear the selection"
          onClick={() => select(name, null)}
        >
          <X />
        </button>
      </div>

      <div className="row actions">
        {actions.canAcquire && action('Acquire here', actions.acquire, noImager)}
        {actions.canSurvey && action('Survey…', actions.survey)}
        {action('Search…', () => setSearching(!isSearching), noImager)}
        {action('Use as target', actions.takeAsTarget, noFrame)}
        {action('Attach', actions.attach, noModel)}
      </div>

      {isSearching && (
        <SearchChoice
          isReady={isReady}
          onSearch={actions.search}
          onOptions={actions.searchWithOptions}
        />
      )}
      <Problem text={bounds.problem} />
      <Problem text={actions.problem} onDismiss={actions.dismiss} />
    </section>
  )
}

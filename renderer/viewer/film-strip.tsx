import { type KeyboardEvent, useEffect, useRef } from 'react'
import { VList, type VListHandle } from 'virtua'
import { useCommands } from '../palette/commands.ts'
import { showFrame } from '../screen.ts'
import { useIsSteady } from '../ui/stray-clicks.ts'
import { Thumbnail } from './thumbnail.tsx'

type Props = { film: readonly number[]; current: number | undefined }

const THUMBNAIL_PITCH = 50

/** While frames come quicker than this, none is read again for its thumbnail. */
const REST_MS = 250

export function FilmStrip({ film, current }: Props) {
  const list = useRef<VListHandle>(null)
  const slider = useRef<HTMLInputElement>(null)
  const index = current === undefined ? -1 : film.lastIndexOf(current)
  const isAtRest = useIsSteady(String(index), REST_MS)

  useEffect(() => {
    if (index >= 0) list.current?.scrollToIndex(index, { align: 'nearest' })
  }, [index])

  /** Reaching the end follows the latest again. */
  function goTo(wanted: number) {
    showFrame(wanted < film.length - 1 ? (film[Math.max(wanted, 0)] ?? null) : null)
  }

  // A thumbnail that scrolls away is removed, so the slider takes over the focus.
  function step(event: KeyboardEvent) {
    const places = { ArrowLeft: index - 1, ArrowRight: index + 1, Home: 0, End: film.length }
    const wanted = new Map(Object.entries(places)).get(event.key)
    if (wanted === undefined) return

    event.preventDefault()
    slider.current?.focus()
    goTo(wanted)
  }

  useCommands([
    { id: 'viewer previous', group: 'Viewer', title: 'Previous frame', run: () => goTo(index - 1) },
    { id: 'viewer next', group: 'Viewer', title: 'Next frame', run: () => goTo(index + 1) },
    {
      id: 'viewer follow',
      group: 'Viewer',
      title: 'Follow the latest frame',
      run: () => showFrame(null),
    },
  ])

  return (
    <nav className="film-strip" aria-label="Frames">
      <VList
        ref={list}
        className="film"
        data={film}
        itemSize={THUMBNAIL_PITCH}
        horizontal
        onKeyDown={step}
        onWheel={({ deltaY }) => deltaY !== 0 && list.current?.scrollBy(deltaY)}
      >
        {(id) => <Thumbnail key={id} id={id} current={id === current} waits={!isAtRest} />}
      </VList>

      <div className="film-slider small muted figures">
        {index < 0 ? '–' : index + 1} of {film.length}
        <input
          ref={slider}
          type="range"
          aria-label="Place in the film"
          min={1}
          max={film.length}
          value={index < 0 ? film.length : index + 1}
          onChange={({ target }) => goTo(target.valueAsNumber - 1)}
        />
      </div>
    </nav>
  )
}

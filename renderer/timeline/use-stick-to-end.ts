import { useEffect, useRef } from 'react'

const NEAR_END_PX = 24

/** A virtual list scrolls by itself as it measures rows, so only a hand's touch may unstick it. */
type Grip = { isStuck: boolean; isTouched: boolean }

/** Keeps a growing list scrolled to its end, until the operator scrolls away from there. */
export function useStickToEnd() {
  const scroller = useRef<HTMLElement>(null)
  const content = useRef<HTMLDivElement>(null)
  const grip = useRef<Grip>({ isStuck: true, isTouched: false })

  useEffect(() => {
    if (!scroller.current || !content.current) return
    return stickToEnd(scroller.current, content.current, grip.current)
  }, [])

  function setStuck(isStuck: boolean) {
    Object.assign(grip.current, { isStuck, isTouched: !isStuck })
    if (isStuck) scroller.current?.scrollTo({ top: scroller.current.scrollHeight })
  }

  return { scroller, content, setStuck, isStuck: () => grip.current.isStuck }
}

function stickToEnd(scroller: HTMLElement, content: HTMLElement, grip: Grip): () => void {
  let lastTop = 0

  function onScroll() {
    const { scrollTop, scrollHeight, clientHeight } = scroller
    const atEnd = scrollHeight - scrollTop - clientHeight < NEAR_END_PX
    if (grip.isTouched && scrollTop < lastTop) grip.isStuck = atEnd
    else if (atEnd) Object.assign(grip, { isStuck: true, isTouched: false })
    lastTop = scrollTop
  }

  const listeners = new AbortController()
  const options = { passive: true, signal: listeners.signal }
  scroller.addEventListener('scroll', onScroll, options)
  for (const type of ['wheel', 'pointerdown', 'keydown']) {
    scroller.addEventListener(type, () => (grip.isTouched = true), options)
  }

  const observer = new ResizeObserver(() => {
    if (grip.isStuck) scroller.scrollTop = scroller.scrollHeight
  })
  observer.observe(scroller)
  observer.observe(content)

  return () => {
    listeners.abort()
    observer.disconnect()
  }
}

import { useEffect, useLayoutEffect, useRef, useState } from 'react'
import { flushSync } from 'react-dom'
import { clamp } from '../../common/numbers.ts'

export const ROW_PX = 24

/** Which of a list's rows are on screen. A list that was scrolled to its end stays there. */
export function useRowsInView(length: number) {
  const scroller = useRef<HTMLDivElement>(null)
  const isAtEnd = useRef(false)
  const [view, setView] = useState({ first: 0, count: 0 })

  useEffect(() => {
    const list = scroller.current
    if (!list) return

    const measure = () => {
      const first = Math.max(0, Math.floor(list.scrollTop / ROW_PX))
      setView({ first, count: Math.ceil(list.clientHeight / ROW_PX) + 1 })
    }
    const onScroll = () => {
      const below = list.scrollHeight - list.scrollTop - list.clientHeight
      isAtEnd.current = list.scrollTop > 0 && below < ROW_PX / 2
      flushSync(measure)
    }

    const observer = new ResizeObserver(measure)
    observer.observe(list)
    list.addEventListener('scroll', onScroll, { passive: true })
    return () => {
      observer.disconnect()
      list.removeEventListener('scroll', onScroll)
    }
  }, [])

  useLayoutEffect(() => {
    if (isAtEnd.current) scroller.current?.scrollTo({ top: length * ROW_PX })
  }, [length])

  function reveal(index: number) {
    const list = scroller.current
    if (!list) return

    const least = (index + 1) * ROW_PX - list.clientHeight
    list.scrollTop = clamp(list.scrollTop, least, index * ROW_PX)
  }

  const first = Math.min(view.first, Math.max(0, length - view.count + 1))
  return { scroller, first, count: view.count, reveal }
}

import { useEffect, useEffectEvent } from 'react'

/** What Esc closes. Each of these listens for the key itself. */
const CLOSABLE = ':is([role=dialog], [role=menu])[data-state=open], :is(select:open)'

/** A key that works wherever the focus is, also in a text field. Esc first closes what is open. */
export function useShortcut(key: string, action: () => void): void {
  const onKey = useEffectEvent((event: KeyboardEvent) => {
    if (event.key !== key || event.repeat || event.isComposing) return
    // Alt+F4 and Ctrl+F4 close a window.
    if (key === 'F4' && (event.altKey || event.ctrlKey)) return
    if (key === 'Escape' && document.querySelector(CLOSABLE)) return

    event.preventDefault()
    action()
  })

  useEffect(() => {
    window.addEventListener('keydown', onKey, { capture: true })
    return () => window.removeEventListener('keydown', onKey, { capture: true })
  }, [])
}

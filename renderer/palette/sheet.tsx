import { X } from 'lucide-react'
import { Dialog } from 'radix-ui'
import { type ReactNode, useState } from 'react'
import { keepIfMeantForAnother } from '../ui/dialog.tsx'
import { showPalette } from './palette-state.ts'

export function Sheet({ title, children }: { title: string; children: ReactNode }) {
  const [opener] = useState(() => document.activeElement)

  // A command that has put the focus somewhere, as by opening a form, keeps it there.
  function giveFocusBack(event: Event) {
    event.preventDefault()
    if (document.activeElement === document.body && opener instanceof HTMLElement) opener.focus()
  }

  return (
    <Dialog.Root open modal={false} onOpenChange={() => showPalette(null)}>
      <Dialog.Portal>
        <Dialog.Content
          className="dialog palette"
          aria-describedby={undefined}
          onCloseAutoFocus={giveFocusBack}
          onEscapeKeyDown={keepIfMeantForAnother}
        >
          <Dialog.Title className="palette-title">{title}</Dialog.Title>
          {children}
          <Dialog.Close className="button quiet dialog-close" aria-label="Close">
            <X />
          </Dialog.Close>
        </Dialog.Content>
      </Dialog.Portal>
    </Dialog.Root>
  )
}

import './dialog.css'
import { X } from 'lucide-react'
import { Dialog as Primitive } from 'radix-ui'
import type { ReactNode } from 'react'

type Props = { title: string; onClose: () => void; wide?: boolean; children: ReactNode }

/**
 * A sheet over the middle of the screen. It isn't modal, so Stop, the readbacks and any question
 * stay in reach.
 */
export function Dialog({ title, onClose, wide = false, children }: Props) {
  return (
    <Primitive.Root open modal={false} onOpenChange={onClose}>
      <Primitive.Portal>
        <Primitive.Content
          className={wide ? 'dialog wide' : 'dialog'}
          aria-describedby={undefined}
          onEscapeKeyDown={keepIfMeantForAnother}
          onInteractOutside={(event) => event.preventDefault()}
        >
          <Primitive.Title className="dialog-title truncate">{title}</Primitive.Title>
          <div className="dialog-body">{children}</div>
          <Primitive.Close className="button quiet dialog-close" aria-label="Close">
            <X />
          </Primitive.Close>
        </Primitive.Content>
      </Primitive.Portal>
    </Primitive.Root>
  )
}

/** An Esc that is held down, or that closes a field's own list, leaves the dialog open. */
export function keepIfMeantForAnother(event: KeyboardEvent): void {
  const hasOpenList = document.querySelector(':is(select:open)') !== null
  if (event.repeat || event.isComposing || hasOpenList) event.preventDefault()
}

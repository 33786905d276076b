import { useOffered } from './commands.ts'
import { PALETTE_KEYS } from './palette-state.ts'
import { Sheet } from './sheet.tsx'

/** The keys that are no command's. */
const OTHER_KEYS = [
  { keys: 'Esc', title: 'While a dialog or a menu is open: close it, and stop nothing' },
  { keys: PALETTE_KEYS, title: 'Open or close the palette' },
  { keys: 'F2', title: 'Go to the first open question' },
  { keys: 'Enter', title: 'Send a message, a setpoint or a form' },
  { keys: 'Shift+Enter', title: 'Start a new line in a message' },
  { keys: '+ −', title: 'Zoom the image or the map that has the focus' },
  { keys: 'Arrows', title: 'Pan it, or step through the film strip' },
  { keys: '[ ]', title: 'In the viewer: the plane below or above' },
  { keys: ', .', title: 'The time point before or after' },
  { keys: 'C, S', title: 'The next channel or site. With Shift, the one before' },
  { keys: 'P, O, M', title: 'Play, overlay the channels, or project the maximum' },
  { keys: 'Shift+Arrows', title: 'In live view, with the image in focus: move the stage' },
]

export function KeyList() {
  const commands = Object.values(useOffered()).flat()
  const listed = [...commands.filter(({ keys }) => keys), ...OTHER_KEYS]
  const stopFirst = listed.toSorted((a, b) => Number(b.keys === 'Esc') - Number(a.keys === 'Esc'))

  return (
    <Sheet title="Keyboard shortcuts">
      <dl className="key-list">
        {stopFirst.map(({ keys, title }) => (
          <div key={title}>
            <dt>
              <kbd>{keys}</kbd>
            </dt>
            <dd>{title}</dd>
          </div>
        ))}
      </dl>
    </Sheet>
  )
}

import { Eye } from 'lucide-react'
import { useEffect, useState } from 'react'
import { api } from '../engine/api.ts'
import { useEngine } from '../engine/state.ts'
import { useRequest } from '../engine/use-request.ts'
import { useCommands } from '../palette/commands.ts'
import { Dialog } from '../ui/dialog.tsx'
import { Problem } from '../ui/problem.tsx'

type Addresses = readonly string[]

const TITLE = 'Let a colleague watch'

export function ShareButton() {
  const [isShown, setShown] = useState(false)
  const [addresses, setAddresses] = useState<Addresses>([])
  const epoch = useEngine((engine) => engine.epoch)
  useCommands([{ id: 'share', title: TITLE, group: 'Lab', run: () => setShown(true) }])

  useEffect(() => {
    // The connection banner tells of an engine that doesn't answer.
    if (epoch > 0) api.viewOnly.addresses().then(setAddresses, () => {})
  }, [epoch])

  return (
    <>
      <button type="button" className="button quiet" title={TITLE} onClick={() => setShown(true)}>
        <Eye /> {addresses.length > 0 && 'Shared'}
      </button>
      {isShown && (
        <Dialog title={TITLE} onClose={() => setShown(false)}>
          <Sharing addresses={addresses} onChange={setAddresses} />
        </Dialog>
      )}
    </>
  )
}

function Sharing({ addresses, onChange }: { addresses: Addresses; onChange(to: Addresses): void }) {
  const { attempt, problem } = useRequest()
  const open = (host: string) => attempt(async () => onChange(await api.viewOnly.open({ host })))
  const close = () => attempt(() => api.viewOnly.close().then(() => onChange([])))

  return (
    <div className="stack">
      <p className="muted">
        Whoever has the address sees this experiment live, and can't move, approve or stop anything.
        It is not encrypted, and ends when Fiducial closes or another experiment is opened.
      </p>
      {addresses.map((address) => (
        <input
          key={address}
          className="field"
          aria-label="View-only address"
          readOnly
          value={address}
          onFocus={(event) => event.target.select()}
        />
      ))}
      <Problem text={problem} />

      {addresses.length > 0 ? (
        <button type="button" className="button" onClick={close}>
          End sharing
        </button>
      ) : (
        <div className="row">
          <button type="button" className="button primary" onClick={() => open('0.0.0.0')}>
            Share on this network
          </button>
          <button type="button" className="button" onClick={() => open('127.0.0.1')}>
            On this computer only, for a tunnel
          </button>
        </div>
      )}
    </div>
  )
}

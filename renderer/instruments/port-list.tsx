import { useEffect, useState } from 'react'
import { messageOf } from '../../common/errors.ts'
import type { PortDescription } from '../../main/lab/ports.ts'
import { api } from '../engine/api.ts'
import { useLab } from '../engine/state.ts'
import { Problem } from '../ui/problem.tsx'

const REFRESH_MS = 2000

export function PortList() {
  const { ports, problem } = usePorts()

  return (
    <div className="port-list">
      <Problem text={problem} />
      {!ports && !problem && <p className="muted">Looking for ports…</p>}
      {ports?.length === 0 && (
        <p className="muted">No serial ports. Plug a device in, and it will appear here.</p>
      )}

      {ports && ports.length > 0 && (
        <table>
          <thead className="muted small">
            <tr>
              <th>Path</th>
              <th>Maker</th>
              <th>USB serial number</th>
              <th>Used by</th>
            </tr>
          </thead>
          <tbody>
            {ports.map((port) => (
              <PortRow key={port.path ?? port.serialNumber} port={port} />
            ))}
          </tbody>
        </table>
      )}
    </div>
  )
}

function PortRow({ port }: { port: PortDescription }) {
  const users = useLab().instruments.filter(({ name }) => port.instruments.includes(name))
  const none = <span className="muted">–</span>

  return (
    <tr>
      <td>
        {port.path ? <code>{port.path}</code> : <span className="muted">not plugged in</span>}
      </td>
      <td>{port.manufacturer ?? none}</td>
      <td>{port.serialNumber ? <code>{port.serialNumber}</code> : none}</td>
      <td>
        {users.length === 0 && none}
        {users.map(({ name, offline }) => (
          <div key={name} className="row" title={offline ?? undefined}>
            {name}
            {offline && <span className="status tone-bad">offline</span>}
          </div>
        ))}
      </td>
    </tr>
  )
}

/** Asked for again and again, so that plugging a device in shows which port it is. */
function usePorts() {
  const [found, setFound] = useState<{ ports?: PortDescription[]; problem?: string }>({})

  useEffect(() => {
    let timer: number | undefined
    let isShown = true

    async function refresh() {
      const answer = await api.ports().then(
        (ports) => ({ ports }),
        (error: unknown) => ({ problem: messageOf(error) }),
      )
      if (!isShown) return
      setFound(answer)
      timer = window.setTimeout(refresh, REFRESH_MS)
    }

    void refresh()
    return () => {
      isShown = false
      clearTimeout(timer)
    }
  }, [])

  return found
}

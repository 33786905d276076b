import { InputError } from '../../../common/errors.ts'
import { simulationLabel } from '../../../common/text/simulation-label.ts'
import { networkOrigins } from '../../server/bind.ts'
import type { Api } from '../../server/contract.ts'
import { type Host, type HostOptions, hostEngine } from '../../server/host.ts'
import { isLoopback } from '../../server/trust.ts'
import { type CommonOptions, joinOr, tellOfFaults } from '../connection.ts'
import { EXIT } from '../exit-codes.ts'
import { print, printJson, tell, toned } from '../output.ts'
import { upgradeTeller } from '../progress.ts'
import { interruption } from '../signals.ts'
import { closeHost, stopIfBusy } from '../stopping.ts'
import { table } from '../text/layout.ts'

interface ServeOptions extends CommonOptions, HostOptions {
  readonly viewHost?: string
  readonly viewPort?: number
}

export async function serve(options: ServeOptions): Promise<number> {
  const host = await joinOr(
    options,
    ({ pid, address }) => {
      throw new InputError(`Fiducial (process ${pid}) is already running this lab, at ${address}`)
    },
    () => hostEngine({ ...options, onUpgrade: upgradeTeller() }),
  )

  try {
    const interrupted = interruption()
    await tellOfFaults(host.api)
    if (host.portNews) tell(host.portNews, 'yellow')
    await announce(host, options)
    await interrupted
    await stopIfBusy(host)
  } finally {
    await closeHost(host)
  }

  return EXIT.completed
}

async function announce({ address, api }: Host, options: ServeOptions) {
  const { name, file, database, instruments } = await api.lab()
  const simulation = file && simulationLabel(instruments)
  const mcp = await api.mcp()
  const a2a = await api.a2a()
  const viewOnly = await openViewOnly(api, options)
  const { port, search } = new URL(address)
  const others = networkOrigins(options.host ?? '', Number(port)).map((at) => `${at}/${search}`)

  if (options.json) printJson({ address, others, viewOnly, lab: file, database, mcp, a2a })
  else {
    print([
      ['Fiducial is ready at ', toned('bold', address)],
      '',
      ...table([
        ...others.map((other) => [toned('dim', 'Also at'), other]),
        ...viewOnly.map((other) => [toned('dim', 'View only'), other]),
        [toned('dim', 'Lab'), file ?? name],
        ...(simulation ? [[toned('dim', 'Instruments'), simulation]] : []),
        [toned('dim', 'Database'), database],
        ...(mcp ? [[toned('dim', 'MCP clients'), `${mcp.url}?token=${mcp.token}`]] : []),
        ...(a2a?.urls ?? []).map((url) => [toned('dim', 'A2A agent'), url]),
        ...(a2a?.callers ?? []).map((it) => [toned('dim', `Token of ${it.name}`), it.tokenFile]),
      ]),
      '',
    ])
  }

  if (options.host !== undefined && !isLoopback(options.host)) {
    tell('Whoever has the address can operate the lab, and HTTP is not encrypted.', 'yellow')
  }
  tell('Ctrl-C stops whatever is running, and quits.', 'dim')
}

async function openViewOnly(api: Api, { viewHost, viewPort }: ServeOptions) {
  if (viewHost === undefined && viewPort === undefined) return []
  return api.viewOnly.open({ host: viewHost ?? '127.0.0.1', port: viewPort })
}

import { clipboard, dialog } from 'electron'
import type { Ending } from './ending.ts'

const WHY =
  'A window needs a sandbox, and this system denies an AppImage the user namespaces for one, as ' +
  'Ubuntu does from 24.04. To have a window, install the .deb package, which brings an AppArmor profile.'

/** Where user namespaces are denied, an AppImage's own start script adds this switch unasked. */
export function isDeniedSandbox(): boolean {
  return Boolean(process.env.APPIMAGE) && process.argv.includes('--no-sandbox')
}

/**
 * Stands in for the window, with a box that needs no page. The address is copied and not opened,
 * since a browser's command line would show its token to every account.
 */
export async function offerBrowser(address: string, ending: Ending): Promise<void> {
  console.error(`No window. ${WHY} The console is at ${address}`)

  while (!ending.hasBegun()) {
    const { response } = await dialog.showMessageBox({
      type: 'warning',
      message: 'Fiducial is running, but has no window.',
      detail: `${WHY}\n\nMeanwhile, leave this box open and paste the address into a browser:\n${address}`,
      buttons: ['Copy the Address', 'Stop and Quit'],
      cancelId: 0,
      noLink: true,
    })
    if (response === 1) ending.stopAndQuit()
    else await clipboard.writeText(address)
  }
}

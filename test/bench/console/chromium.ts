import { chromium } from '@playwright/test'
import { findChromium } from '../../e2e/shells.ts'

export function launchChromium() {
  const executablePath = findChromium()
  if (!executablePath) throw new Error('There is no chromium on PATH.')

  return chromium.launch({ executablePath, args: ['--disable-background-networking'] })
}

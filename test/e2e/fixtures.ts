import { existsSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join, resolve } from 'node:path'
import { LLMock } from '@copilotkit/aimock'
import { test as base, chromium, expect } from '@playwright/test'
import { consoleOf } from './console.ts'
import {
  findChromium,
  findElectron,
  hasDisplay,
  killHard,
  openInChromium,
  openInElectron,
} from './shells.ts'

export { expect }

export const test = base.extend({
  /** Opens a console in this project's shell, or else says why it can't. */
  shell: [
    // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from it
    async ({}, use, { project }) => {
      if (project.name === 'electron') return use(electronShell())

      const executablePath = findChromium()
      if (!executablePath) return use({ missing: 'There is no chromium on PATH' })

      const args = ['--disable-background-networking']
      const browser = await chromium.launch({ executablePath, args })
      await use({ browser, open: (launch) => openInChromium(browser, launch) })
      await browser.close()
    },
    { scope: 'worker' },
  ],

  /** A Fiducial of the test's own. Opened again after `kill`, it has the same lab and database. */
  fiducial: async ({ shell }, use) => {
    test.skip(Boolean(shell.missing), shell.missing)

    const home = mkdtempSync(join(tmpdir(), 'fiducial-'))
    const env = { ...process.env, FIDUCIAL_HOME: home, XDG_CONFIG_HOME: home }
    const args = [`--db=${join(home, 'experiment.db')}`]
    const pages = []
    const faults = []
    let kill = async () => {}

    await use({
      database: join(home, 'experiment.db'),
      /** With no `lab` at the first opening, the built-in one. */
      async open(lab, variables = {}, readback = 'scope.z') {
        if (lab) {
          writeFileSync(join(home, 'bench.yaml'), JSON.stringify(lab))
          args.push(`--lab=${join(home, 'bench.yaml')}`)
        }
        const onProcess = (child, pid) => (kill = () => killHard(child, pid))
        const page = await shell.open({ args, env: { ...env, ...variables }, onProcess })

        pages.push(page)
        page.setDefaultTimeout(20_000)
        page.on('pageerror', (error) => faults.push(error.message))
        page.on(
          'console',
          (line) => /Security Policy/.test(line.text()) && faults.push(line.text()),
        )
        await expect(page.getByLabel(`${readback} readback`)).toContainText(/\d/)
        return consoleOf(page)
      },
      kill: () => kill(),
    })

    await kill()
    for (const page of pages) await page.close()
    rmSync(home, { recursive: true, force: true, maxRetries: 5 })
    expect(faults, 'errors in the page').toEqual([])
  },

  /** aimock, which gives the replies of `script` in turn. A reply may be an async function. */
  model: async ({ shell }, use) => {
    test.skip(Boolean(shell.missing), shell.missing)

    const mock = new LLMock({ host: '127.0.0.1', port: 0 })
    const requests = []
    await mock.start()

    await use({
      config: { provider: 'openai-compatible', baseUrl: `${mock.url}/v1`, model: 'mock' },
      requests,
      script(replies, options) {
        const next = (request) => {
          const reply = replies[requests.push(request) - 1] ?? { content: 'Out of script.' }
          return typeof reply === 'function' ? reply() : reply
        }
        mock.addFixture({ match: { predicate: () => true }, response: next, ...options })
      },
      /** All that the model was last sent, as one text. */
      lastHeard: () => JSON.stringify(requests.at(-1).messages),
    })
    await mock.stop()
  },
})

/** A lab with one simulated microscope, over a real micrograph where there is one to be had. */
export function labWith({ scope = {}, ...rest } = {}) {
  const micrograph = resolve(process.env.FIDUCIAL_TEST_DATA ?? '', 'samples/sem-axons.png')
  const sample = existsSync(micrograph) ? micrograph : undefined
  return { instruments: { scope: { driver: 'simulated-microscope', sample, ...scope } }, ...rest }
}

/** A model's reply that calls tools, each given as `[name, input]`. */
export function calls(...requests) {
  return {
    toolCalls: requests.map(([name, input = {}]) => ({ name, arguments: JSON.stringify(input) })),
  }
}

function electronShell() {
  const binary = findElectron()
  if (!binary) return { missing: "Electron's binary is not installed" }
  if (!hasDisplay()) return { missing: "Electron's binary needs a display, and there is none" }
  return { open: (launch) => openInElectron(binary, launch) }
}

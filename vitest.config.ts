import { globSync, readFileSync } from 'node:fs'
import { availableParallelism } from 'node:os'
import { configDefaults, defineConfig } from 'vitest/config'

const EVERY_TEST = 'test/**/*.test.ts'

/** These mostly wait on other processes, and are the longest, so they begin first. */
const SLOW = [
  'test/{install,crash,faults,trust,bin,electron,scripts,main/cli,instruments/epics,instruments/bridge/ophyd}/*.test.ts',
  'test/{trust/limits,main/server/watchdog}/*.test.ts',
]

/** A file that stubs or mocks needs a process of its own. The rest save the loading of the engine. */
const isolated = globSync(EVERY_TEST, { exclude: ['**/node_modules'] })
  .filter((file) => /\bvi\./.test(readFileSync(file, 'utf8')))
  .map((file) => file.replaceAll('\\', '/'))
  .concat(SLOW)

export default defineConfig({
  test: {
    globalSetup: 'test/support/build-engine.ts',
    projects: [
      { extends: true, test: { name: 'isolated', include: isolated } },
      {
        extends: true,
        test: {
          name: 'shared',
          isolate: false,
          include: [EVERY_TEST],
          exclude: [...configDefaults.exclude, ...isolated],
        },
      },
    ],
    // Many tests wait on a pty or a server, so the default of one worker on two cores idles both.
    maxWorkers: Math.max(4, availableParallelism() - 1),
    testTimeout: 120_000,
    hookTimeout: 60_000,
    // EPICS broadcasts by default. These keep every test, and whatever it starts, on loopback.
    env: {
      EPICS_CA_AUTO_ADDR_LIST: 'NO',
      EPICS_CA_ADDR_LIST: '127.0.0.1',
      EPICS_CA_NAME_SERVERS: '',
      EPICS_CAS_AUTO_BEACON_ADDR_LIST: 'NO',
      EPICS_CAS_INTF_ADDR_LIST: '127.0.0.1',
      EPICS_CAS_BEACON_ADDR_LIST: '127.0.0.1',
    },
    expect: { poll: { timeout: 60_000, interval: 10 } },
  },
})

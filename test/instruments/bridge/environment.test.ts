import { execFileSync } from 'node:child_process'
import { existsSync, mkdirSync, readdirSync, symlinkSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { beforeEach, expect, test, vi } from 'vitest'
import { requirementsOf } from '../../../instruments/bridge/environment.ts'
import { workbench } from '../../main/cli/workbench.ts'
import { needsPosix } from '../../support/child-process.ts'
import { bridgePython } from '../../support/peers.ts'
import { bridgedHutch } from './hutch.ts'

beforeEach(needsPosix)

/** Wheels by the right names, which lend the test's own packages, so that nothing is downloaded. */
const WRITE_WHEELS = `
import sys, sysconfig, zipfile
for name in ("pip", "numpy", "pymeasure", "pyvisa_py", "pyvisa_sim"):
    with zipfile.ZipFile(f"{sys.argv[1]}/{name}-99-py3-none-any.whl", "w") as wheel:
        info = f"{name}-99.dist-info"
        wheel.writestr(f"{name}.pth", sysconfig.get_path("purelib"))
        wheel.writestr(f"{info}/METADATA", f"Metadata-Version: 2.1\\nName: {name}\\nVersion: 99\\n")
        wheel.writestr(f"{info}/WHEEL", "Wheel-Version: 1.0\\nRoot-Is-Purelib: true\\n")
        wheel.writestr(f"{info}/RECORD", "")
`

/** A lab that names no interpreter, on a machine that has only these programs and no network. */
function machineWith(context, programs) {
  const hutch = bridgedHutch(context)
  const { python, ...keys } = hutch.keys
  const [bin, wheels] = [hutch.at('bin'), hutch.at('wheels')]
  for (const folder of [bin, wheels]) mkdirSync(folder)

  for (const program of programs) {
    const path = join(dirname(python), program)
    context.skip(!existsSync(path), `${program} is not beside FIDUCIAL_TEST_PYTHON`)
    symlinkSync(path, join(bin, program))
  }
  const offline = { PIP_NO_INDEX: '1', UV_OFFLINE: '1', UV_NO_CACHE: '1' }
  const settings = { ...offline, PATH: bin, PIP_FIND_LINKS: wheels, UV_FIND_LINKS: wheels }
  for (const [name, value] of Object.entries(settings)) vi.stubEnv(name, value)

  const bench = workbench(keys)
  return {
    ...bench,
    offerWheels: () => execFileSync(python, ['-c', WRITE_WHEELS, wheels]),
    environments: () => readdirSync(join(bench.folder, 'python')),
  }
}

test.for([
  ['pip', ['python3']],
  ['uv', ['python3', 'uv']],
])('with %s, an environment is made at first use, and only then', async ([, programs], context) => {
  const machine = machineWith(context, programs)
  machine.offerWheels()

  const first = await machine.fiducial('call', 'hutch.set', '--input', '{ z: 2 }')
  expect(first.stderr).toMatch(/hutch: Its Python packages are being installed/)
  expect(first.code).toBe(0)
  expect(machine.environments()).toEqual([expect.stringMatching(/^pymeasure-/)])

  expect(await machine.fiducial('check')).toMatchObject({ code: 0, stderr: '' })
})

test('an install that fails says why, and leaves nothing behind', async (context) => {
  const machine = machineWith(context, ['python3', 'uv'])
  const { code, stdout, stderr } = await machine.fiducial('check')
  expect(code).not.toBe(0)
  expect(stdout + stderr).toMatch(/could not be installed: .*With no network, give python/s)
  expect(machine.environments()).toEqual([])
})

test('with no Python at all, only a lab that needs one is told so', async (context) => {
  const { stdout, stderr } = await machineWith(context, []).fiducial('check')
  expect(stdout + stderr).toMatch(/No Python of 3.10 or later was found. Install Python or uv/)

  const plain = workbench()
  expect((await plain.fiducial('check')).code).toBe(0)
  expect(existsSync(join(plain.folder, 'python'))).toBe(false)
})

test("each driver's requirements are what Python reads in pyproject.toml", (context) => {
  const read = `import json, tomllib
print(json.dumps(tomllib.load(open("resources/python/pyproject.toml", "rb"))["project"]))`
  const project = JSON.parse(execFileSync(bridgePython(context), ['-c', read]))
  const extras = Object.entries(project['optional-dependencies'])

  expect(extras).toHaveLength(4)
  for (const [extra, own] of extras) {
    expect(requirementsOf(extra)).toEqual([...project.dependencies, ...own])
  }
})

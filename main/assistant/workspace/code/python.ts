import { tmpdir } from 'node:os'
import { z } from 'zod'
import { InputError, messageOf } from '../../../../common/errors.ts'
import { type Program, runProgram } from './run-program.ts'

/** `python -c` looks for modules in its folder first, where a file could pose as numpy. */
const PRELUDE = "import sys\nsys.path[:] = [path for path in sys.path if path != '']\n"

const DESCRIBE = `${PRELUDE}
import json, site
print(json.dumps([sys.executable, sys.prefix, sys.base_prefix, site.getusersitepackages()]))
`

/** Runs the code on standard input. A figure that is shown or left open is saved, unless it was. */
const RUNNER = `${PRELUDE}
import itertools, linecache, os, traceback, types

def save_figures(*args, **kwargs):
    plt = sys.modules.get('matplotlib.pyplot')
    for number in plt.get_fignums() if plt else []:
        figure = plt.figure(number)
        if not getattr(figure, 'is_saved', False):
            os.makedirs(figures, exist_ok=True)
            paths = (os.path.join(figures, f'{n}.png') for n in itertools.count(1))
            figure.savefig(next(path for path in paths if not os.path.lexists(path)))
        plt.close(figure)

def watch_figures():
    import matplotlib.pyplot as plt
    savefig = plt.Figure.savefig

    def save_and_mark(figure, fname, *args, **kwargs):
        savefig(figure, fname, *args, **kwargs)
        if str(fname).lower().endswith(('.png', '.jpg', '.jpeg')):
            figure.is_saved = True

    plt.Figure.savefig, plt.show = save_and_mark, save_figures

code = sys.stdin.read()
figures = os.path.abspath('figures')
linecache.cache['<code>'] = (len(code), None, code.splitlines(True), '<code>')
runner, main = sys.modules['__main__'], types.ModuleType('__main__')
sys.modules['__main__'] = main

try:
    if 'pyplot' in code:
        watch_figures()
    exec(compile(code, '<code>', 'exec'), vars(main))
except Exception as error:
    traceback.print_exception(type(error), error, error.__traceback__.tb_next)
    sys.exit(1)
finally:
    save_figures()
`

const Description = z.tuple([z.string()], z.string())

const DESCRIBE_MS = 30_000

export type Python = { readonly executable: string; readonly folders: readonly string[] }

/** Asks the interpreter where it lives, since the name may be a shim's or a virtual environment's. */
export async function findPython(name: string): Promise<Python> {
  const bounds = { folder: tmpdir(), timeoutMs: DESCRIBE_MS, signal: new AbortController().signal }

  try {
    const output = await runProgram({ command: [name, '-c', DESCRIBE] }, bounds)
    const lastLine = output.trim().split('\n').at(-1) ?? ''
    const [executable, ...folders] = Description.parse(JSON.parse(lastLine))
    return { executable, folders }
  } catch (error) {
    const advice = 'Install Python 3, or name it as workspace.python in the lab file'
    throw new InputError(
      `"${name}" didn't start: ${messageOf(error).split('\n').at(-1)}. ${advice}.`,
    )
  }
}

export function pythonProgram({ executable }: Python, code: string): Program {
  return { command: [executable, '-u', '-B', '-X', 'utf8', '-c', RUNNER], input: code }
}

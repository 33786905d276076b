import type { Choice } from '../../lab/locations.ts'
import type { Question, Run } from '../../store/records.ts'

/** How to go on with a run that hasn't finished: the commands to choose from. */
export function adviceLines(run: Run, questions: readonly Question[], choice: Choice): string[] {
  if (['completed', 'failed', 'cancelled'].includes(run.status)) return []

  const place = (['lab', 'db'] as const).flatMap((flag) => {
    const path = choice[flag]
    return path === undefined ? [] : [`--${flag}`, /^[\w./:-]+$/.test(path) ? path : `"${path}"`]
  })
  const command = ['  fiducial resume', run.id, ...place].join(' ')

  const [question] = questions
  const flags = question ? flagsFor(question) : []
  if (flags.length > 0) {
    return ['To go on, answer in the app, or with:', ...flags.map((flag) => `${command} ${flag}`)]
  }
  return [question ? 'To go on, answer in the app, or in a terminal:' : 'To go on:', command]
}

export function heldLine(reason: string, first: number): string {
  return `The queue is held. ${reason} Resume run ${first} to start it.`
}

function flagsFor({ body }: Question): string[] {
  switch (body.kind) {
    case 'approval':
    case 'grant':
    case 'gate':
      return ['--approve all', '--approve none']
    case 'in-doubt':
      return body.choices.map((choice) => `--in-doubt ${choice}`)
    case 'moved':
      return ['--moved restore', '--moved keep']
    case 'text':
      return ['--answer "..."']
    case 'diverged':
      return []
  }
}

import './status.css'
import {
  Ban,
  Check,
  CircleHelp,
  Clock,
  Hand,
  Hourglass,
  LoaderCircle,
  type LucideIcon,
  Pause,
  SkipForward,
  Square,
  TriangleAlert,
  X,
  ZapOff,
} from 'lucide-react'
import type { CallStatus, RunEnding, RunStatus } from '../../main/store/records.ts'

type Tone = 'busy' | 'good' | 'attention' | 'bad' | 'quiet'

export type Standing = RunStatus | RunEnding | CallStatus | 'pausing'

const looks: Record<Standing, readonly [string, Tone, LucideIcon]> = {
  queued: ['queued', 'quiet', Clock],
  running: ['running', 'busy', LoaderCircle],
  waiting: ['waiting', 'attention', Hand],
  pausing: ['pausing', 'attention', LoaderCircle],
  paused: ['paused', 'attention', Pause],
  stopped: ['stopped', 'attention', Square],
  interrupted: ['interrupted', 'attention', ZapOff],
  completed: ['completed', 'good', Check],
  'out-of-rounds': ['out of rounds', 'attention', Hourglass],
  warning: ['warning', 'attention', TriangleAlert],
  failed: ['failed', 'bad', X],
  cancelled: ['cancelled', 'quiet', Ban],
  'awaiting-approval': ['needs approval', 'attention', Hand],
  started: ['running', 'busy', LoaderCircle],
  succeeded: ['succeeded', 'good', Check],
  refused: ['refused', 'bad', Ban],
  denied: ['denied', 'bad', Ban],
  skipped: ['skipped', 'quiet', SkipForward],
  'in-doubt': ['in doubt', 'attention', CircleHelp],
}

/** A state as a colour, a shape and a word. */
export function Status({ status }: { status: Standing }) {
  const [word, tone, Icon] = looks[status]
  return (
    <span className={`status tone-${tone}`}>
      <Icon />
      {word}
    </span>
  )
}

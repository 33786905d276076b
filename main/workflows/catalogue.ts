import type { LabWorkflow } from '../assistant/assisted-workflow.ts'
import { agent } from '../assistant/conversation/agent.ts'
import { chat } from '../assistant/conversation/chat.ts'
import { feedbackLoop } from '../assistant/conversation/feedback-loop.ts'
import { remoteRequest } from '../assistant/conversation/remote-request.ts'
import { flow } from '../assistant/flow/flow.ts'
import { adaptiveScan } from './adaptive-scan/adaptive-scan.ts'
import { autofocus } from './autofocus/autofocus.ts'
import { calibrate } from './calibrate/calibrate.ts'
import { loop } from './monitor/loop.ts'
import { monitor } from './monitor/monitor.ts'
import { optimize } from './optimize/optimize.ts'
import { roiSearch } from './roi-search/roi-search.ts'
import { scan } from './scan/scan.ts'
import { survey } from './survey/survey.ts'
import { track } from './track/track.ts'

export const workflows: readonly LabWorkflow[] = [
  chat,
  feedbackLoop,
  agent,
  scan,
  autofocus,
  calibrate,
  optimize,
  adaptiveScan,
  roiSearch,
  track,
  survey,
  monitor,
  loop,
  flow,
  remoteRequest,
]

/** The flow's log, from which the console draws its graph and the export lists its decisions. */
import type { FlowEvent, NoticeMessage } from '../../store/message-records.ts'
import type { RunContext } from '../../tasks/run-context.ts'

export function entry(flow: FlowEvent, sentence: string): NoticeMessage {
  return { role: 'notice', text: `${flow.task}: ${sentence}`, forOperator: true, flow }
}

/** Each kind has its own place in the journal, since a task that failed may complete on resuming. */
export function log(run: RunContext, event: FlowEvent, sentence: string): Promise<void> {
  return run.named(event.kind).log(entry(event, sentence))
}

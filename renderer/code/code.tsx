import './code.css'
import { ShieldCheck, TriangleAlert } from 'lucide-react'
import { isJsonObject } from '../../common/json.ts'
import { type CallCode, reachOf } from '../../common/text/code-call.ts'
import type { Call } from '../../main/store/records.ts'

const FOLDED_CODE_LINES = 4
const FOLDED_OUTPUT_LINES = 12
const FOLDED_OUTPUT_CHARACTERS = 1200

/** Every line, wrapped and in no scrolling box of its own: the way to Approve leads past them all. */
export function CodeToApprove({ code }: { code: CallCode }) {
  return (
    <>
      <Listing lines={code.lines} />
      <p className={`code-reach small ${code.isSandboxed ? 'muted' : 'unconfined'}`}>
        {code.isSandboxed ? <ShieldCheck /> : <TriangleAlert />} {reachOf(code)}
      </p>
    </>
  )
}

/** In the timeline: the start of the code and the end of its output, until the call is opened. */
export function CodeAndOutput(props: { call: Call; code: CallCode; isWhole: boolean }) {
  const { call, code, isWhole } = props
  const lines = isWhole ? code.lines : code.lines.slice(0, FOLDED_CODE_LINES)
  const { remarks, output } = endingOf(call)
  const shown = isWhole ? output : endOf(output)

  if (call.status === 'awaiting-approval' && !isWhole) return null
  return (
    <>
      <Listing lines={lines} hasMore={lines.length < code.lines.length} />
      {output && <pre className="code-output">{shown === output ? output : `…\n${shown}`}</pre>}
      {remarks && <p className="muted small">{remarks}</p>}
    </>
  )
}

function Listing({ lines, hasMore = false }: { lines: readonly string[]; hasMore?: boolean }) {
  return (
    <pre className="code-listing">
      {lines.map((line, index) => (
        <code key={index}>{`${line}\n`}</code>
      ))}
      {hasMore && <span className="muted">…</span>}
    </pre>
  )
}

/** A failure's reason is one sentence, and then what the code printed. */
function endingOf({ result, reason }: Call) {
  if (isJsonObject(result)) {
    const warnings = Array.isArray(result.warnings) ? result.warnings : []
    return { remarks: warnings.join(' '), output: String(result.output).trimEnd() }
  }

  const [remarks, ...printed] = (reason ?? '').split('\n')
  return { remarks, output: printed.join('\n') }
}

function endOf(output: string): string {
  return output.split('\n').slice(-FOLDED_OUTPUT_LINES).join('\n').slice(-FOLDED_OUTPUT_CHARACTERS)
}

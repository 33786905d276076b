/** How to read format 1: its pixels, and SQL for what it told only by a workflow's name. */
import { setImmediate as yieldThread } from 'node:timers/promises'
import Sqlite from 'better-sqlite3'

/** Its pixels were rows of the database, each of this size but for a plane's last. */
const CHUNK_BYTES = 2 ** 20

type Database = { sql<Result>(source: string): Sqlite.Statement<unknown[], Result> }

/** Fills `into` with all that can be read of a plane, and resolves with whether that is the whole. */
export async function readOldPlane(
  old: Database,
  frame: number,
  channel: number,
  into: Uint8Array,
) {
  const source = 'SELECT bytes FROM pixels WHERE frame = ? AND channel = ? AND offset = ?'
  let isWhole = true

  for (let offset = 0; offset < into.length; offset += CHUNK_BYTES) {
    // The buffers in which SQLite hands over pixels are freed only as the event loop turns.
    await yieldThread()

    const chunk = unlessCorrupt(() =>
      old.sql<Uint8Array>(source).pluck().get(frame, channel, offset),
    )
    if (chunk?.length === Math.min(CHUNK_BYTES, into.length - offset)) into.set(chunk, offset)
    else isWhole = false
  }
  return isWhole
}

function unlessCorrupt<Result>(query: () => Result): Result | undefined {
  try {
    return query()
  } catch (error) {
    if (error instanceof Sqlite.SqliteError && error.code.startsWith('SQLITE_CORRUPT')) return
    throw error
  }
}

const ofRun = (column: string) => `(SELECT ${column} FROM main.runs WHERE id = frames.run)`

/** A value of the state with which a frame's step began. */
const ofState = (key: string) =>
  `(SELECT state ->> '${key}' FROM checkpoints WHERE run = frames.run AND step = frames.step)`

/** The state of `optimize` doesn't count its points, but each step is labelled "Point 3: ...". */
const POINTS_LABELLED = `coalesce((
  SELECT CAST(substr(label, 7) AS INTEGER) FROM checkpoints
  WHERE run = frames.run AND step <= frames.step AND label GLOB 'Point [0-9]*' ORDER BY step DESC
), 0)`

const IS_AID = `CASE ${ofRun('workflow')}
  WHEN 'survey' THEN labels -> 'round' IS NULL
  WHEN 'optimize' THEN labels -> 'purpose' IS NOT NULL
  WHEN 'scan' THEN labels -> 'point' IS NULL AND ${ofRun(`input ->> 'imager'`)} IS NOT NULL
  ELSE ${ofRun('workflow')} IN ('autofocus', 'calibrate', 'roi-search', 'track')
END OR source IN ('image.crop', 'image.render')`

export const ROLE_BY_RECORD = `iif(${IS_AID}, 'aid', 'data')`

export const INDEX_BY_RECORD = `iif(${IS_AID}, '{}', CASE ${ofRun('workflow')}
  WHEN 'survey' THEN json_patch('{}', json_object(
    'round', (labels ->> 'round') - 1,
    'site', iif(labels -> 'site' IS NULL, NULL, ${ofState('done')} - 1)
  ))
  WHEN 'scan' THEN json_object('point', ${ofState('index')})
  WHEN 'adaptive-scan' THEN json_object('point', ${ofState('taken')})
  WHEN 'monitor' THEN json_object('point', ${ofState('readings')})
  WHEN 'optimize' THEN json_object('point', ${POINTS_LABELLED})
  ELSE '{}'
END)`

export const POLICY_BY_NAME = `json_patch(
  CASE
    WHEN conversational THEN '{"ledBy":"model","approval":"each-call","lease":"reply"}'
    WHEN workflow = 'call' THEN '{"ledBy":"operator","approval":"each-call","lease":"call"}'
    WHEN workflow = 'outside-agent' THEN '{"ledBy":"outside-agent","approval":"each-call","lease":"call"}'
    WHEN workflow IN ('flow', 'loop') THEN '{"ledBy":"workflow","approval":"each-call","lease":"none"}'
    WHEN workflow = 'monitor' THEN '{"ledBy":"workflow","approval":"up-front","lease":"call"}'
    ELSE '{"ledBy":"workflow","approval":"up-front","lease":"run"}'
  END,
  CASE
    WHEN workflow IN ('loop', 'monitor') THEN '{"background":true}'
    WHEN workflow = 'chat' THEN '{"attended":true}'
    WHEN workflow = 'agent' THEN json_object('tools', input -> 'tools', 'skills', input -> 'skills')
    WHEN workflow = 'remote-request' THEN json_object('remote', json('true'), 'tools', input -> 'tools')
    ELSE '{}'
  END
)`

const AIDS = `json_object('role', 'aid')`

function framesAlong(...axes: string[]): string {
  return `json('${JSON.stringify({ role: 'data', axes })}')`
}

/** All but the units, which only a lab knows. `fillInUnits` adds them when one opens the file. */
export const PRESENTATION_BY_NAME = `CASE workflow
  WHEN 'scan' THEN json_object('grid', input -> 'axes', 'frames', ${framesAlong('point')})
  WHEN 'monitor' THEN json_patch('{}', json_object(
    'thresholds', json_object('min', input -> 'min', 'max', input -> 'max'),
    'frames', ${framesAlong('point')}
  ))
  WHEN 'adaptive-scan'
    THEN json_object('fit', json_object('kind', 'curve'), 'frames', ${framesAlong('point')})
  WHEN 'optimize' THEN json_object(
    'fit', json_object('kind', 'surface', 'goal', input -> 'goal', 'ranges', input -> 'parameters'),
    'frames', ${framesAlong('point')}
  )
  WHEN 'survey'
    THEN json_object('drift', json_object('kind', 'sites'), 'frames', ${framesAlong('round', 'site')})
  WHEN 'track' THEN json_object('drift', json_object(
    'kind', 'result', 'subject', (input ->> 'imager') || ' ' || (input ->> 'reference')
  ), 'frames', ${AIDS})
  WHEN 'autofocus' THEN json_object('frames', ${AIDS})
  WHEN 'calibrate' THEN json_object('frames', ${AIDS})
  WHEN 'roi-search' THEN json_object('frames', ${AIDS})
  WHEN 'flow' THEN '{"shownAs":"flow"}'
  WHEN 'chat' THEN '{"shownAs":"reply"}'
  WHEN 'agent' THEN json_object('shownAs', 'reply', 'agent', input -> 'name')
  ELSE '{}'
END`

/** SQL for a run's `ending`, which format 1 left to its error, its result and its calls. */
export const ENDING_BY_RECORD = `CASE
  WHEN status = 'completed' AND workflow = 'feedback-loop' AND result ->> 'outcome' = 'max-rounds'
    THEN 'out-of-rounds'
  WHEN status != 'failed' THEN NULL
  WHEN error LIKE 'The operator said no%' OR error LIKE 'The lab file denies %' THEN 'denied'
  WHEN workflow = 'call' AND (SELECT status FROM calls WHERE id = failedCall) = 'refused'
    THEN 'refused'
END`

/** SQL for what a run of format 1 told only by its workflow's name. */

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

/** All but the units, which only a lab knows. `fillInUnits` adds them when one opens the file. */
export const PRESENTATION_BY_NAME = `CASE workflow
  WHEN 'scan' THEN json_object('grid', input -> 'axes')
  WHEN 'monitor' THEN json_patch('{}', json_object(
    'thresholds', json_object('min', input -> 'min', 'max', input -> 'max')
  ))
  WHEN 'adaptive-scan' THEN '{"fit":{"kind":"curve"}}'
  WHEN 'optimize' THEN json_object(
    'fit', json_object('kind', 'surface', 'goal', input -> 'goal', 'ranges', input -> 'parameters')
  )
  WHEN 'survey' THEN '{"drift":{"kind":"sites"}}'
  WHEN 'track' THEN json_object('drift', json_object(
    'kind', 'result', 'subject', (input ->> 'imager') || ' ' || (input ->> 'reference')
  ))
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

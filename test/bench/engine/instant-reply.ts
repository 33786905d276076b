export function callOf(count, name, input) {
  const call = { type: 'function', function: { name, arguments: JSON.stringify(input) } }
  return { content: null, tool_calls: [{ index: 0, id: `call_${count}`, ...call }] }
}

/** The request's body isn't parsed, so that a long conversation costs the server next to nothing. */
export function answer(response, body, said) {
  const message = { role: 'assistant', ...said }
  const choice = { index: 0, finish_reason: said.tool_calls ? 'tool_calls' : 'stop' }
  const usage = { prompt_tokens: body.length >> 2, completion_tokens: 10 }
  const reply = { id: crypto.randomUUID(), model: 'instant', usage }

  if (body.includes('"stream":true')) {
    const chunk = JSON.stringify({ ...reply, choices: [{ ...choice, delta: message }] })
    response.setHeader('content-type', 'text/event-stream')
    response.end(`data: ${chunk}\n\ndata: [DONE]\n\n`)
  } else {
    response.setHeader('content-type', 'application/json')
    response.end(JSON.stringify({ ...reply, choices: [{ ...choice, message }] }))
  }
}

import { createHash } from 'node:crypto'
import { readChoices } from '../../main/lab/choices.ts'

/** What an operator can see of an experiment, in terms that no change of format should alter. */
export async function contentsOf({ api, address }, home) {
  const runs = []
  const frames = {}

  for (const { id, workflow, status, result } of (await api.overview()).runs) {
    const record = await api.record({ run: id })
    const own = (rows) => rows.filter(({ run }) => run === id)
    const messages = own(record.messages).map(({ body }) => `${body.role}: ${body.text}`)
    const calls = own(record.calls).map(({ tool, status }) => `${tool} ${status}`)
    const values = own(record.measurements).flatMap(({ values }) => values.map((it) => it.value))

    runs.push({ id, workflow, status, result, messages, calls, values })
    for (const frame of record.frames) frames[frame.id] = await digestOf(frame, address)
  }

  const { name, sample } = (await api.lab()).experiment
  const notes = (await api.memory.list({ query: '', count: 10 })).notes.map(({ text }) => text)
  const positions = (await api.positions()).map(({ name, values }) => ({ name, values }))
  const known = Object.values(readChoices(home).experiments).flatMap(({ known }) => known)
  return { name, sample, runs, frames, notes, positions, known }
}

async function digestOf({ id, width, height, channels }, address) {
  const hash = createHash('sha256')

  for (const channel of channels) {
    const url = new URL(`/frames/${id}/pixels?channel=${channel}`, address)
    const token = new URL(address).searchParams.get('token')
    const response = await fetch(url, { headers: { authorization: `Bearer ${token}` } })
    if (!response.ok) throw new Error(await response.text())
    hash.update(await response.bytes())
  }
  return `${width} x ${height} ${hash.digest('hex').slice(0, 16)}`
}

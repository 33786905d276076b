import { once } from 'node:events'
import { createServer, type Socket } from 'node:net'
import { firmware } from '../support/grbl-firmware.ts'
import { expect, labWith, test } from './fixtures.ts'

/** A GRBL board behind a serial-to-network adapter. */
async function boardOnSocket() {
  let socket: Socket
  const board = firmware((line) => socket.write(`${line}\r\n`), { bootMs: 0 })
  const server = createServer((connection) => {
    socket = connection.on('data', board.receive).on('error', () => undefined)
    board.powerCycle()
  })
  await once(server.listen(0, '127.0.0.1').unref(), 'listening')
  setInterval(board.tick, 5).unref()
  return { board, port: server.address().port }
}

test('lists ports, and a terminal sends recorded commands that Esc stops', async ({ fiducial }) => {
  const { board, port } = await boardOnSocket()
  const { instruments } = labWith()
  const ui = await fiducial.open({
    instruments: {
      stage: { driver: 'grbl', host: '127.0.0.1', port },
      ...instruments,
      spare: { driver: 'grbl', serialNumber: 'NO-SUCH-BOARD', axes: ['z'] },
    },
  })

  await ui.button('Serial ports').click()
  const spare = ui.region('Serial ports').getByRole('row').filter({ hasText: 'NO-SUCH-BOARD' })
  await expect(spare).toContainText(/not plugged in.*spare.*offline/)
  await expect(ui.button('scope terminal')).toHaveCount(0)

  await ui.button('stage terminal').click()
  const terminal = ui.region('stage terminal')
  const line = terminal.getByRole('textbox', { name: 'Command' })
  const exchanges = terminal.getByRole('article')
  await expect(terminal).toContainText('Limits do not apply to raw commands')
  await expect(line).toBeFocused()

  async function type(command, answer) {
    await expect(line).toHaveValue('')
    await line.fill(command)
    await line.press('Enter')
    await expect(exchanges.last()).toContainText(answer)
  }

  await type('G0 X-5', 'error 9: G-code is locked out')
  await type('$H', 'ok')
  await type('$I', '[VER:1.1h')
  await type('G1 X-90 F60', 'running')

  await expect.poll(() => board.state).toBe('Run')
  await line.press('Escape')
  await expect(exchanges.last()).toContainText('stopped')
  await expect.poll(() => board.state).toBe('Idle')

  await line.press('ArrowUp')
  await line.press('ArrowUp')
  await expect(line).toHaveValue('$I')

  await ui.page.reload()
  await ui.button('stage terminal').click()
  await expect(exchanges).toHaveCount(4)
  expect(board.lines).toEqual(['$$', '$N', 'G0 X-5', '$H', '$I', 'G1 X-90 F60'])
})

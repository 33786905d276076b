import { rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, test } from 'vitest'
import { openLab } from '../../support/open-lab.ts'
import { scratchFolder } from '../../support/scratch.ts'
import { openSimulator } from '../../support/survey-sources.ts'

const A = { name: 'a', x: 1.5, y: -20, set: { 'scope.z': 3 } }
const B = { name: 'Pos #2, left', x: 40, y: 0.25, set: { 'scope.z': -1 } }

const unnamed = ({ name, ...site }) => site
const flat = ({ x, y }) => ({ x, y, set: {} })

describe('a table', () => {
  test('gives the same sites however it was saved', async () => {
    const lab = await openSimulator()
    const files = [
      'name,x,y,z\na,1.5,-20,3\n"Pos #2, left",40,0.25,-1',
      '\ufeffName;X;Y;Z\r\na;1,5;-20;3\r\nPos #2, left;40;0,25;-1\r\n;;;\r\n',
      'sep=;\nMy slide;;\n\nZ [µm];Label;Stage Y;Stage X;Notes\n3;a;\u221220;1,5;"two\nlines"\n-1;Pos #2, left;0,25;40',
      'Site\tX (mm)\tY (mm)\tZ (nm)\ra\t0.0015\t-0.02\t3000\rPos #2, left\t0.04\t2.5E-04\t-1000',
      'name|x|y|z\n|mm|mm|um\na|0.0015|-0.02|3\n# skipped|1|1|1\nPos #2, left|0.04|0.00025|-1',
      '# name x_um y_um z_um\n  a  1.5  -20  3\n"Pos #2, left" 40 0.25 -1\n',
      'name, x, y, scope.z\na, "1,5", -20, 3\nname, x, y, scope.z\n"Pos #2, left", 40, "0,25", -1',
      'Positions\na;1,5;-20;3\nPos #2, left;40;0,25;-1',
    ]
    for (const text of files) expect(await lab.sitesIn('list.csv', text), text).toEqual([A, B])

    expect(await lab.sitesIn('list.txt', '1,5 -20 3\n40 0,25 -1')).toEqual([A, B].map(unnamed))
    expect(await lab.sitesIn('LIST.CSV', '1.5,-20\n40,0.25\n')).toEqual([A, B].map(flat))
  })

  test('sets parameters, passes over measurements, and keeps names as text', async () => {
    const lab = await openSimulator()
    const text =
      'name,x,y,area,Exposure (ms),scope.Channel,scope.beam\n007,1,2,9,20,DAPI,100\n007,3,4,9,30,FITC,100'

    expect(await lab.sitesIn('list.csv', text)).toEqual([
      { name: '007', x: 1, y: 2, set: { 'scope.exposure': 20, 'scope.Channel': 'DAPI' } },
      { name: '007 (2)', x: 3, y: 4, set: { 'scope.exposure': 30, 'scope.Channel': 'FITC' } },
    ])
  })

  test('is refused with its line where it is ambiguous or damaged', async () => {
    const lab = await openSimulator()
    const refused = {
      'x,y\n1,2\n1,5,2,5': 'line 3: it has 4 cells, and the header has 2',
      'x,y\n1,2\n\n3,oops': 'line 4: "oops" is not a number',
      'x,y\n1,2\n3': 'line 3: column 2 is empty',
      'x;y\n1.5;2\n3;4,5': 'line 3: "4,5" has a comma, but other numbers have a point',
      'x\ty\n1,250\t2': 'line 2: the comma in "1,250" may mark thousands or decimals',
      'x (px),y (px)\n1,2': 'line 1: x must be in a unit of length',
      'x,y,X\n1,2,3': 'line 1: Keep one column of x',
      'x,y,exposure (s)\n1,2,3': 'scope.exposure is in ms, and this column is in s',
      'x,y,exposrue\n1,2,3': 'Did you mean exposure?',
      'x,y,Z height\n1,2,3': 'Call "Z height" z',
      'row,column\n1,2': 'line 1: this header has no columns x and y',
      '1,10,20\n2,30,40': "line 1: it isn't clear which numbers are x and y",
      '5,l0\n20,30': "line 1: its cells aren't like those of line 2",
      '#REF!,2\n3,4': "line 1: its cells aren't like those of line 2",
      'name,x,y\na,1,2\nTotal,1,2': 'line 3: it sums up the rest',
      'x,y\n': 'It lists no sites',
    }
    for (const [text, message] of Object.entries(refused)) {
      await expect(lab.sitesIn('list.csv', text), text).rejects.toThrow(message)
    }
  })
})

describe('a position list', () => {
  const text = (scalar) => ({ type: 'STRING', scalar })
  const maps = (array) => ({ type: 'PROPERTY_MAP', array })

  function version2(devices, focus = 'ZDrive') {
    const positions = Object.entries(devices).map(([label, array]) => ({
      Device: text(label),
      Position_um: { type: 'DOUBLE', array },
    }))
    const roles = { DefaultXYStage: text('XYStage'), DefaultZStage: text(focus) }
    const position = { ...roles, DevicePositions: maps(positions), Label: text('Pos0') }
    return JSON.stringify({ major_version: 2, map: { StagePositions: maps([position]) } }, null, 2)
  }

  function version1(devices) {
    const DEVICES = Object.entries(devices).map(([DEVICE, [X, Y = 0, ...rest]]) => {
      return { DEVICE, AXES: devices[DEVICE].length, X, Y, Z: rest[0] ?? 0 }
    })
    return JSON.stringify({
      VERSION: 3,
      POSITIONS: [{ DEVICES, LABEL: 'Pos0', DEFAULT_Z_STAGE: '' }],
    })
  }

  const DEVICES = { TIPFSOffset: [2.5], XYStage: [10, -20], ZDrive: [4] }

  test('of either version gives the stage, the focus and the offset', async () => {
    const lab = await openSimulator()
    const site = { name: 'Pos0', x: 10, y: -20, set: { 'scope.z': 4, 'scope.focusOffset': 2.5 } }

    for (const file of [version2(DEVICES), version2(DEVICES, 'TIPFSOffset'), version1(DEVICES)]) {
      expect(await lab.sitesIn('list.pos', file)).toEqual([site])
    }
  })

  test('never sends the focus to the place of another stage', async () => {
    const lab = await openSimulator({ focusLock: false })
    const read = (...given) => lab.sitesIn('list.pos', version2(...given))

    await expect(read({ XYStage: [1, 2], Piezo: [4] })).rejects.toThrow(
      'position 1: scope has no stage "Piezo"',
    )
    await expect(read(DEVICES, 'TIPFSOffset')).rejects.toThrow('no hardware autofocus')
    await expect(read({ ZDrive: [4] })).rejects.toThrow('It has no x and y')
    await expect(lab.sitesIn('list.pos', version2(DEVICES).slice(0, -9))).rejects.toThrow('damaged')
  })

  test('is converted to the units of the stage, and finds other stages by name', async () => {
    const axis = (unit) => ({
      kind: 'number',
      description: 'A stage',
      unit,
      read: async () => ({ value: 0, at: 0, quality: 'good' }),
      async write() {},
    })
    const rig = {
      description: 'In other units',
      parameters: { x: axis('mm'), y: axis('mm'), z: axis('nm'), Piezo: axis('um') },
      imager: {
        unit: 'mm',
        axes: { x: 'scope.x', y: 'scope.y' },
        defaultField: { width: 1, height: 1, step: 0.1 },
      },
    }
    const lab = await openSimulator({}, rig)

    expect(
      await lab.sitesIn('list.pos', version2({ XYStage: [1500, 65], ZDrive: [4], Piezo: [7] })),
    ).toEqual([{ name: 'Pos0', x: 1.5, y: 0.065, set: { 'scope.z': 4000, 'scope.Piezo': 7 } }])
  })
})

describe('a plate', () => {
  const plate = { format: 96, a1: { x: 100, y: 200 } }
  const sitesOf = async (lab, more) => (await lab.filledIn({ plate: { ...plate, ...more } })).sites
  const names = (sites) => sites.map(({ name }) => name).join(' ')

  test('has its wells at the standard pitch, in the order that they are named', async () => {
    const lab = await openSimulator()
    const all = await sitesOf(lab, { format: 384 })

    expect(all).toHaveLength(384)
    expect(all.find(({ name }) => name === 'P24')).toEqual({ name: 'P24', x: 103_600, y: 67_700 })
    expect(names(await sitesOf(lab, { wells: 'a1 - B03, D3; B2' }))).toBe('A1 A2 A3 B3 B2 B1 D3')
    expect(names(await sitesOf(lab, { format: 1536, wells: ['AF48', 'Z1:AA1'] }))).toBe(
      'AF48 Z1 AA1',
    )
    expect(
      await sitesOf(lab, { format: { rows: 2, columns: 4, pitch: 12.5 }, wells: 'B4', flip: 'y' }),
    ).toEqual([{ name: 'B4', x: 37_600, y: -12_300 }])
  })

  test('has fields side by side about the centre of a well', async () => {
    const sites = await sitesOf(await openSimulator(), {
      wells: 'B3',
      fields: { rows: 1, columns: 2 },
    })
    expect(sites).toEqual([
      { name: 'B3-1', x: 18_087.2, y: 9200 },
      { name: 'B3-2', x: 18_112.8, y: 9200 },
    ])
  })

  test('finds its rotation and the ways of its axes from a second well', async () => {
    const lab = await openSimulator()
    for (const flip of [undefined, 'x', 'y', 'xy']) {
      const truth = await sitesOf(lab, { rotation: 1.5, flip })
      const { x, y } = truth.find(({ name }) => name === 'H12')
      const found = await sitesOf(lab, { second: { well: 'H12', x, y } })

      const errors = found.map((site, at) => Math.hypot(site.x - truth[at].x, site.y - truth[at].y))
      expect(Math.max(...errors)).toBeLessThan(0.001)
    }
    expect(await sitesOf(lab, { rotation: 90, wells: 'A2' })).toEqual([
      { name: 'A2', x: 100, y: 9200 },
    ])
  })

  test('is refused if it makes no sense', async () => {
    const lab = await openSimulator()
    const refused = [
      [{ wells: 'A1:I2' }, 'there is no well "I2". They run from A1 to H12'],
      [
        { second: { well: 'A12', x: 90_100, y: 200 } },
        'A12 should be 99000 um from A1, and is 90000 um',
      ],
      [{ second: { well: 'A12', x: 100, y: 99_200 } }, "A12 isn't in its direction"],
      [{ fields: { rows: 3, columns: 3, spacing: 5000 } }, 'reach beyond their well'],
    ]
    for (const [more, message] of refused) await expect(sitesOf(lab, more)).rejects.toThrow(message)
  })
})

test('a run finds the file from its folder, and records the sites, so that it needs it no more', async () => {
  const lab = await openLab({
    keys: { instruments: { scope: { driver: 'simulated-microscope' } } },
  })
  const folder = scratchFolder()
  writeFileSync(join(folder, 'list.csv'), 'name,x,y,z\na,1.5,-20,3')

  const input = { imager: 'scope', sites: 'list.csv', field: { width: 1, height: 1 } }
  const started = await lab.api.start({ workflow: 'survey', input, folder })
  await lab.question()
  rmSync(join(folder, 'list.csv'))
  await lab.answer('approve')

  expect(await lab.settled(started)).toMatchObject({ input: { sites: [A] }, result: { images: 1 } })
  await expect(lab.api.start({ workflow: 'survey', input, folder })).rejects.toThrow('no such file')
})

test('no error tells what is in a file of another kind', async () => {
  const lab = await openSimulator()
  const texts = [
    'hunter2',
    'user,hunter2\n1,2',
    'a,1,hunter2\nb,2,3',
    '{"hunter2": hunter2}',
    'hunter2: !hunter2 [',
    '"POSITIONS" hunter2',
  ]

  for (const name of ['.env', 'a.csv', 'a.pos', 'a.yaml', 'a.json']) {
    for (const text of texts) {
      for (const key of ['sites', 'sequence']) {
        const error = await lab.filledIn({ [key]: lab.saved(name, text) }).catch((it) => it)
        expect(error.name, `${name} ${text}`).toBe('InputError')
        expect(error.message).not.toContain('hunter2')
      }
    }
  }
})

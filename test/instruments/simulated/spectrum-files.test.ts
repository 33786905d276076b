import { readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { readSpectrum } from '../../../instruments/simulated/spectrometer/read-spectrum.ts'
import { scratchFolder } from '../../support/scratch.ts'
import { testData } from '../../support/test-data.ts'

function read(text, options?) {
  const file = join(scratchFolder(), 'sample.txt')
  writeFileSync(file, text)
  return readSpectrum(file, options)
}

test.for([
  ['spaces', '7100.5 0.25\n7110 1.5\n7120 1\n'],
  ['a BOM, CRLF and labels', '\ufeffEnergy (eV),Mu\r\n7100.5,0.25\r\n7110,1.5\r\n7120,1\r\n,\r\n'],
  ['titles and blank rows', 'Iron foil, 10 K\nScan 3\n\n7100.5, 0.25\n\n7110, 1.5\r7120, 1 # end'],
  ['semicolons and decimal commas', 'E;mu\n7100,5;0,25\n7110;1,5\n7120;1\n'],
  ['tabs and decimal commas', '7100,5\t0,25\n7110\t1,5\n7120\t1\n'],
  ['quoted decimal commas', '"7100,5","0,25"\n7110,"1,5"\n7120,1\n'],
  ['descending and repeated energies', '7120 1\n7110 1\n7110 2\n7100.5 0.25\n'],
  ['keV in the second column', 'mu,Energy [keV]\n0.25,7.1005\n1.5,7.11\n1,7.12\n'],
  ['labels of several words', 'Mu\tPhoton energy in keV\n0.25\t7.1005\n1.5\t7.11\n1\t7.12'],
  ['a row of units', 'mu;Energy\na.u.;keV\n0,25;7,1005\n1,5;7,11\n1;7,12\n'],
  ['keV in a comment', '# Energies are in keV\n7.1005 0.25\n7.11 1.5\n7.12 1\n'],
  ['keV by their size alone', '7.1005 0.25\n7.11 1.5\n7.12 1\n'],
  ['keV in passing', '# Moved to 7.1 keV (keV)\n7100.5 0.25\n7110 1.5\n7120 1\n\x1a'],
  ["pandas' index", ',energy,xmu\n0,7100.5,0.25\n1,7110,1.5\n2,7120,1\n'],
  ['an empty last column', 'E,I0,If,It\n7100.5,4,1,\n7110,4,6,\n7120,2,2,\n'],
  ['empty columns', ';7100,5;;0,25\n;7110;;1,5\n;7120;;1\n'],
  [
    'text in other columns',
    'time,Energy,mu,x\n10:01,7100.5,0.25,nan\n10:02,7110,1.5,1\n10:03,7120,1,2',
  ],
  ['comments after %', '% Iron\n% 1 2\n% E  μ(E)  I0\n7100.5 0.25 9\n7110 1.5 9\n7120 1 9'],
  [
    'a reference and the ring',
    'ring_energy mono_energy mu_ref MU\n7 7100.5 9 0.25\n7 7110 9 1.5\n7 7120 9 1',
  ],
  ['a dead ion chamber', 'energy I0 It If\n7100.5 4 0 1\n7110 4 0 6\n7120 2 0 2'],
  ["FDMNES' energies", ' 7110.0 26 1 = E_edge, Z, n_edge\n Energy <xanes>\n-9.5 0.25\n0 1.5\n10 1'],
  ['Fortran numbers', '.71005D+04 .25E+00\n7110. 1.5\n7120 +1\n'],
  [
    'XDI fields',
    '# XDI/1.0\n# COLUMN.3: i0\n# Column.1: energy eV || PV:1\n# Column.2: ifluor\n#---\n' +
      '7100.5 1 4\n7110 6 4\n7120 2 2\n',
  ],
])('reads a file with %s', async ([, text]) => {
  const { limits, signalAt } = await read(text)
  expect(limits).toEqual([7100.5, 7120])
  expect([7100.5, 7110, 7120].map(signalAt)).toEqual([0.25, 1.5, 1])
})

test('takes transmission unless fluorescence is asked for', async () => {
  const text = '# energy itrans ifluor i0\n7000 1 3 2\n7010 1 5 4\n'
  expect((await read(text)).signalAt(7010)).toBeCloseTo(Math.log(4))
  expect((await read(text, { detection: 'fluorescence' })).signalAt(7010)).toBeCloseTo(1.25)
})

test("turns a monochromator's angles into energies", async () => {
  const text = '# Column.1: angle degrees\n# Mono.d_spacing: 3.13555\n12.72 1\n30 0\n'
  expect((await read(text)).limits).toEqual([expect.closeTo(3954.1, 0), expect.closeTo(8979, 0)])
})

const FIXED_WIDTH = ['Mono Energy *', 'SIS scaler time prese', 'I0-32', 'It-32']

// The columns are the energy, a time or another detector, I0 and It.
test.for([
  ['any case', 'Energy Iref IO IT'],
  ['a heading', '# Columns: energy time i0 it'],
  ['I1', '# # energy i2 Io i1'],
  ['units', '# Energy (eV) Time [s] I0 (nA) It (nA)'],
  ['gains', 'eBraggEnergy I0_gain I0_EH1 I1_EH1'],
  ['numbers', '#S Scan 29; exafs\n#C 1_Energy (eV) 2_sec 3_i0 4_i1'],
  ['SPEC', '#F a\n#S 1 ascan\n#L Mono Energy  Counter 27  i0  i1\n#C 12 34\n@A 1 2\\\n 3 4 5 6'],
  ['LabVIEW', `# Column Headings:\n#${FIXED_WIDTH.map((label) => label.padEnd(21)).join('')}`],
  ['XDAC', `XDAC V1.4 Datafile V1\nSRB= -200 -20\n300 806\n${'-'.repeat(80)}\n Energy If I0 It`],
  [
    'SSRL',
    'SSRL   EXAFS Data Collector 1.3\nWeights:\n1 1 1 1\nData:\nAchieved Energy\nReal time clock\nI0\nI1\n',
  ],
  [
    'an EPICS scan',
    '; Epics Scan 1 dimensional scan\n; 10 20 30 40\n; P1 = {Energy} --> a\n; P2 = {Count Time} --> b\n' +
      '; D1 = {I0}  --> c\n; D2 = {I1}  --> d\n;  P1 P2 D1 D2',
  ],
])('finds the intensities by labels with %s', async ([, header]) => {
  for (const end of ['\n', '\r\n', '\r']) {
    const { limits, signalAt } = await read(
      `${header}\n7000 3 8 4\n7010 5 8 1\n`.replaceAll('\n', end),
    )
    expect(limits).toEqual([7000, 7010])
    expect(signalAt(7010)).toBeCloseTo(Math.log(8))
  }
})

test("reads the Photon Factory's angles, d-spacing and modes", async () => {
  const header =
    '  9809     KEK-PF   BL9A\n Mono :   Si(111)       D=  3.13555 A    Initial angle= 13.9 deg\n' +
    ' Block Init-Eng Final-Eng\n 1 6606.2 7061.2\n Angle(c) Angle(o) time/s 2 3\n'
  const { limits, signalAt } = await read(
    `${header} Mode 0 0 3 1\n Offset 0 0 7 7\n 31 30 1 2 8\n 13 12.72 1 4 8\n`,
  )

  expect(limits).toEqual([expect.closeTo(3954.1, 0), expect.closeTo(8979, 0)])
  expect(limits.map(signalAt)).toEqual([0.25, 0.5])
})

test('never divides a column by itself', async () => {
  const text = 'E I1 I2\n7000 4 2\n7010 4 1'
  await expect(read(text, { columns: { i0: 'I1' } })).rejects.toThrow('columns.it')
})

test('takes the only SPEC scan of the energy, or else asks which', async () => {
  const scan = (id, top) => `#S ${id} ascan\n#L mu  energy\n0 7000\n${top} 7010\n\n`
  const others =
    '#S 1 ascan\n#L samx  energy  mu\n0 7000 1\n1 7000 2\n#S 2 aborted\n#L energy  mu\n'
  expect((await read(others + scan(3, 5))).height).toBe(5)

  const text = others + scan(3, 5) + scan(4, 6) + scan(3, 7)
  await expect(read(text)).rejects.toThrow('several scans: 3, 4, 3.2. Choose one with scan.')
  expect((await read(text, { scan: '4' })).height).toBe(6)
  expect((await read(text, { scan: '3.2' })).height).toBe(7)
  await expect(read(text, { scan: '9' })).rejects.toThrow('no scan 9. It has 1, 3, 4, 3.2.')
})

test('asks which detector is meant if the edge is in fluorescence alone', async () => {
  const fileWith = (edge) => {
    const rows = Array.from({ length: 40 }, (_, i) => (i < 20 ? [100, 1, 2] : [100 - edge, 20, 30]))
    return `E I0 I1 Fe_Ka_mca1 Fe_Ka_mca2\n${rows.map((row, i) => `${7000 + i} 100 ${row.join(' ')}`).join('\n')}`
  }
  expect((await read(fileWith(50))).height).toBeCloseTo(Math.log(2))

  const dilute = fileWith(1)
  await expect(read(dilute)).rejects.toThrow(/ln\(I0 \/ I1\) has hardly any edge.*columns\.if/)
  expect((await read(dilute, { detection: 'transmission' })).height).toBeCloseTo(0.01)
  expect((await read(dilute, { columns: { if: 'fe_ka_*' } })).signalAt(7039)).toBe(0.5)
})

test.for([
  ['P1 P2 D1 D2\n7000 1 4 2\n7010 1 4 1', 'columns.i0', { columns: { i0: 'D1', if: 'D2' } }],
  ['E I0 I0 If\n7000 1 4 2\n7010 1 4 1', 'columns.i0', { columns: { i0: '3' } }],
  ['7000 9 0.5\n7010 9 0.25', 'columns.mu', { columns: { mu: '3' } }],
  ['Epoch x mu\n500 7000 0.5\n501 7010 0.25', 'columns.energy', { columns: { energy: 'x' } }],
  ['E(keV) mu\n7000 0.5\n7010 0.25', 'energyUnit', { energyUnit: 'eV' }],
  ['# E0 (eV): 7005\n7 0.5\n7.01 0.25', 'energyUnit', { energyUnit: 'keV' }],
  ['16.40588 0.5\n16.38182 0.25', 'energyUnit', { energyUnit: 'deg', dSpacing: 3.13555 }],
  ['#S 1\n#L mu  Mono\n0.5 7\n0.25 7.01', 'energyUnit', { energyUnit: 'keV' }],
  ['Bragg mu\n16.40588 0.5\n16.38182 0.25', 'dSpacing', { dSpacing: 3.13555 }],
])('refuses %j, and names %s, which settles it', async ([text, key, options]) => {
  await expect(read(text)).rejects.toThrow(key)

  const { limits, signalAt } = await read(text, options)
  expect(limits).toEqual([expect.closeTo(7000, 0), expect.closeTo(7010, 0)])
  expect(limits.map(signalAt)).toEqual([0.5, 0.25])
})

test.for([
  ['k chi\n0.05 1\n12 2', 'none of its columns is labelled as an energy'],
  ['72 1\n90 2', 'runs from 72 to 90, in a unit that is unclear'],
  ['E,mu,i0\n7100,,1\n7110,1,1', 'line 2: column 2 is empty'],
  ['E mu\nabout 7100.5 0.25\n7110 1\n7120 2', 'line 2: "about" is not a number'],
  ['E,mu\n7 100.5,1 000\n7 110.5,2 000', 'line 2: "7 100.5" is not a number'],
  ['', 'no rows of two or more numbers'],
  ['E,mu\nn/a,0.25\n7110,1\n7120,2', 'line 2: "n/a" is not a number'],
  ['7100,1\n#DIV/0!,0.25\n7120,2', 'line 2: "#DIV/0!" is not a number'],
  ['7100,\n7110,1\n7120,2', 'line 1: expected 2 numbers, but found 1'],
  ['7100;0.5\n7,110;1.5', 'line 2: "7,110" has a comma'],
  ['7 100.5,1\n7 110.5,2', 'line 1: "7 100.5" is not a number'],
  ['7100 1 2\n7110 1 2', "3 columns don't say which is the signal"],
  ['energy i0 itrans\n7100 1 0\n7110 1 2', 'line 2: an intensity'],
  ['7100 1\n7100 2', 'at least two energies'],
])('names what is wrong with %j', async ([text, cause]) => {
  await expect(read(text)).rejects.toThrow(cause)
})

test('plays real XDI files as their normalised spectra', async (context) => {
  const spectra = JSON.parse(readFileSync(testData(context, 'xanes', 'normalised.json'), 'utf8'))
  expect(Object.keys(spectra)).toHaveLength(4)

  for (const [name, { e0, edgeStep, energy, norm }] of Object.entries(spectra)) {
    const { signalAt } = await readSpectrum(testData(context, 'xanes', name))
    const [below, above] = [e0 - 10, e0 + 10].map((at) => energy.findIndex((each) => each > at))
    const rise = (signalAt(energy[above]) - signalAt(energy[below])) / edgeStep
    expect(rise).toBeCloseTo(norm[above] - norm[below], 0.7)
  }
})

test("plays other people's examples of beamlines' layouts", async (context) => {
  const { spectra } = JSON.parse(readFileSync(testData(context, 'faults', 'expected.json'), 'utf8'))
  expect(Object.keys(spectra).length).toBeGreaterThan(0)

  for (const [name, { limitsEv, probes }] of Object.entries(spectra)) {
    const { limits, signalAt } = await readSpectrum(testData(context, 'faults', name))
    expect(limits, name).toEqual(limitsEv)
    for (const { energyEv, signal } of probes)
      expect(signalAt(energyEv), name).toBeCloseTo(signal, 5)
  }
})

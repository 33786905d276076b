/** What a kept set is made from. Changing this changes no set that has been made. */

export const LAB = `instruments:
  scope: { driver: simulated-microscope, seed: 7, travelMs: 0, bestFocus: 1 }
  xas: { driver: simulated-spectrometer, travelMs: 0 }
limits:
  scope.z: [-20, 20]
maxStep:
  scope.x: 400
safeState:
  scope.shutter: closed
interlocks:
  - { parameter: scope.beam, within: [50, 100], resumeAfter: 1s }
budget:
  acquisitions: 500
approval:
  scope.fault: deny
models:
  - { provider: openai-compatible, model: scripted, baseUrl: "\${KEPT_MODEL_URL}" }
`

/** Its second task reads a file beside it, which must be found wherever the folder is by then. */
export const FLOW = `tasks:
  - name: heights
    workflow: scan
    input: { axes: [{ parameter: scope.z, from: 0, to: 2, points: 3 }], measure: scope.beam }
  - name: find
    workflow: track
    input:
      imager: scope
      field: { x: 0, y: 0, width: 12.8, height: 12.8, step: 0.4 }
      reference: star.png
`

const size = { width: 12.8, height: 12.8, step: 0.4 }
export const FIELD = { x: 0, y: 0, ...size }

const sites = [0, 4, 8].map((x) => ({ x, y: 0 }))
const heights = [{ parameter: 'scope.z', from: -2, to: 2, points: 5 }]

export const FINISHED = { imager: 'scope', field: { ...FIELD, step: 0.2 } }

/** For each workflow: its input, and how many of its calls succeed before its engine is killed. */
export const UNFINISHED = {
  chat: [{ message: 'Step through focus' }, 2],
  'feedback-loop': [{ goal: 'Step through focus' }, 2],
  agent: [{ prompt: 'Step through focus', tools: ['scope.*'] }, 2],
  'remote-request': [
    { caller: 'planner', message: 'Step through focus', frames: [], tools: ['scope.*'] },
    2,
  ],
  loop: [{ prompt: 'Step through focus', interval: '1s', count: 2 }, 4],
  monitor: [{ measure: 'scope.beam', interval: '100ms', min: 50, count: 5 }, 3],
  scan: [{ axes: heights, imager: 'scope', field: FIELD }, 5],
  autofocus: [{ imager: 'scope', field: FIELD, parameter: 'scope.z', range: [-15, 15] }, 5],
  calibrate: [FINISHED, 3],
  optimize: [
    { parameters: { 'xas.energy': [7100, 7160] }, measure: 'xas.signal', goal: 'max', budget: 6 },
    5,
  ],
  'adaptive-scan': [
    { parameter: 'xas.energy', range: [7070, 7270], measure: 'xas.signal', budget: 8 },
    5,
  ],
  'roi-search': [
    {
      imager: 'scope',
      area: { x: [-20, 20], y: [-12, 12] },
      field: size,
      target: { image: 'flows/star.png' },
      zoomOut: 1,
      all: true,
    },
    3,
  ],
  track: [{ imager: 'scope', field: { ...FIELD, x: 14 }, reference: 1 }, 2],
  survey: [{ imager: 'scope', sites, field: size, times: 2 }, 4],
  flow: [{ file: 'flows/night.yaml' }, 3],
}

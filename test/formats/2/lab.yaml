instruments:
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
  - { provider: openai-compatible, model: scripted, baseUrl: "${KEPT_MODEL_URL}" }

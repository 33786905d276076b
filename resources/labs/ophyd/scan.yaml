# A rocking curve. Its peak is at 0.12 degrees.
axes:
  - { parameter: bl.theta, from: -0.2, to: 0.4, points: 31 }
measure: [bl.diode, bl.i0]
countTime: 0.05

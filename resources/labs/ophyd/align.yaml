# Rocks the crystal about where it is, and ends on the peak.
axes:
  - { parameter: bl.theta, from: -0.3, to: 0.3, points: 31, relative: true }
measure: [bl.diode, bl.i0]
countTime: 0.05
derive: { ratio: bl.diode / bl.i0 }
fit: { signal: ratio, shape: peak, moveTo: centre }

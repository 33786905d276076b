# Iron's K edge: coarse below it, fine across it, and counting longer above it.
axes:
  - parameter: bl.energy
    regions:
      - { from: 7050, to: 7100, step: 10 }
      - { from: 7100, to: 7130, step: 1 }
      - { from: 7130, to: 7250, step: 4, countTime: 0.1 }
countTime: 0.05
measure: [bl.transmitted, bl.i0]
derive:
  transmission: bl.transmitted / bl.i0
  mu: -log(transmission)
sample: iron foil

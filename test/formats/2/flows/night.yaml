tasks:
  - name: heights
    workflow: scan
    input: { axes: [{ parameter: scope.z, from: 0, to: 2, points: 3 }], measure: scope.beam }
  - name: find
    workflow: track
    input:
      imager: scope
      field: { x: 0, y: 0, width: 12.8, height: 12.8, step: 0.4 }
      reference: star.png

# A beamline of simulated ophyd devices: motors, slits, counters, a spectrum and a camera. They are
# defined in devices.py. Put your own there, or name your own file as the module.
#
#   fiducial check --lab lab.yaml
#   fiducial run scan --lab lab.yaml --input @scan.yaml
#   fiducial run scan --lab lab.yaml --input @align.yaml
#   fiducial run scan --lab lab.yaml --input @spectrum.yaml
#   fiducial call bl.count --lab lab.yaml --input '{ detectors: [mca], countTime: 1 }'
#   fiducial run autofocus --lab lab.yaml --input '{ imager: bl, parameter: bl.stage_z, range: [-30, 30] }'

instruments:
  bl:
    driver: ophyd
    module: ./devices.py
    detectors:
      mca: { axis: { name: energy, unit: keV, slope: 0.01 } }
    imager: { detector: camera, x: stage_x, y: stage_y, pixelSize: 2 um }

# The slits have limits of their own. These motors have none.
limits:
  bl.theta: [-2, 2]
  bl.energy: [5000, 12000]
  bl.stage_x: [-500, 500]
  bl.stage_y: [-500, 500]
  bl.stage_z: [-50, 50]

# To pause and close the shutter when the beam is lost:
#
# interlocks:
#   - { parameter: bl.ring_current, within: [100, 600] }

safeState:
  bl.shutter: closed

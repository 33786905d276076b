# A DAC and a mock sample through QCoDeS, from its own mock instruments.
#
#   fiducial run scan --lab lab.yaml \
#     --input '{ axes: [{ parameter: sample.x, from: -1, to: 1, points: 21 }], measure: sample.parabola }'
#
# For a real one, give its class, and its address in args. `station: FILE` opens a whole station.
instruments:
  dac:
    driver: qcodes
    class: qcodes.instrument_drivers.mock_instruments.MockDAC
    kwargs: { num_channels: 2 }
    parameters:
      ch01_voltage:
      ch01_dac_output:
      ch02_voltage:
      ch02_dac_output:
  sample:
    driver: qcodes
    class: qcodes.instrument_drivers.mock_instruments.MockParabola

safeState:
  dac.ch01_voltage: 0
  dac.ch02_voltage: 0

# A Keithley 2400 source meter through PyMeasure, on a simulated GPIB bus.
#
#   fiducial call smu.set --lab lab.yaml --input '{ source_enabled: "on", source_voltage: 1.5 }'
#
# For a real one, give its address in args, and remove kwargs.
instruments:
  smu:
    driver: pymeasure
    class: pymeasure.instruments.keithley.Keithley2400
    args: ["GPIB::24"]
    kwargs: { visa_library: keithley2400.yaml@sim, read_termination: "\n", write_termination: "\n" }
    parameters:
      source_voltage: { unit: V, limits: [-2, 2] }
      compliance_current: { unit: A }
      source_enabled:
    detectors:
      current: { unit: A }

safeState:
  smu.source_voltage: 0
  smu.source_enabled: "off"

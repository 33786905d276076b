# For pyvisa-sim: the commands of a Keithley 2400 that lab.yaml uses. Its reading never changes.
spec: "1.1"
resources:
  GPIB::24::INSTR:
    device: smu
devices:
  smu:
    eom:
      GPIB INSTR: { q: "\n", r: "\n" }
    error:
      error_queue:
        - q: "SYST:ERR?"
          default: '0,"No error"'
          command_error: '-113,"Undefined header"'
    dialogues:
      - q: ":FORMAT:ELEMENTS VOLTAGE, CURRENT, RESISTANCE, TIME, STATUS"
      - q: ":MEASURE:CURRENT?"
        r: "+0.000000E+00,+1.250000E-06,+9.910000E+37,+1.000000E+00,+1.946000E+04"
    properties:
      output:
        default: 0
        getter: { q: "OUTPUT?", r: "{:d}" }
        setter: { q: "OUTPUT {:d}" }
        specs: { type: int }
      voltage:
        default: 0
        getter: { q: ":SOURCE:VOLTAGE?", r: "{:+.6E}" }
        setter: { q: ":SOURCE:VOLTAGE {}" }
        specs: { type: float }
      compliance:
        default: 1.05e-4
        getter: { q: ":SENSE:CURRENT:PROTECTION?", r: "{:+.6E}" }
        setter: { q: ":SENSE:CURRENT:PROTECTION {}" }
        specs: { type: float }

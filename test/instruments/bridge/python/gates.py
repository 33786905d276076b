"""A QCoDeS driver that notes each value that it is sent."""

from qcodes.instrument import Instrument
from qcodes.validators import Numbers


class Gates(Instrument):
    def __init__(self, name, ledger):
        super().__init__(name)
        self._ledger = ledger
        self._volts = 0.0
        self.add_parameter(
            "gate", unit="V", vals=Numbers(-5, 5), get_cmd=lambda: self._volts, set_cmd=self._set
        )

    def _set(self, volts):
        self._volts = volts
        with open(self._ledger, "a") as ledger:
            print(f"{volts:g}", file=ledger)

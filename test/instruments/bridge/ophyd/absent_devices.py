"""All but `lamp` are on an IOC that is away when the lab opens."""

from ophyd import EpicsMotor, EpicsSignal, Signal
from ophyd_async.core import init_devices
from ophyd_async.epics.core import epics_signal_rw

lamp = Signal(name="lamp", value=0)
shutter = EpicsSignal("CRYO:SHUTTER", name="shutter")
motor = EpicsMotor("NOWHERE:m1", name="motor")

with init_devices():
    volts = epics_signal_rw(float, "VOLTS")

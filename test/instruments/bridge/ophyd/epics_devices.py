"""The PVs of the two IOCs in the tests of the `epics` driver, through both libraries."""

from bluesky import RunEngine
from bluesky.plan_stubs import rd
from ophyd import Component as Cpt
from ophyd import Device, EpicsMotor, EpicsSignal, EpicsSignalRO, Signal
from ophyd_async.core import init_devices
from ophyd_async.epics.core import epics_signal_r, epics_signal_rw
from ophyd_async.epics.motor import Motor

RE = RunEngine(call_returns_result=True)


class Scaler(Device):
    count = Cpt(EpicsSignal, "CNT", trigger_value=1, kind="omitted")
    preset_time = Cpt(EpicsSignal, "TP", kind="config")
    diode = Cpt(EpicsSignalRO, "S2")
    clock = Cpt(EpicsSignalRO, "S3", kind="hinted")


class Diode(Device):
    value = Cpt(EpicsSignalRO, "", kind="hinted")


class TimedDiode(Diode):
    exposure_time = Cpt(Signal, value=0.1, kind="config")


x = EpicsMotor("BL:x", name="x")
temperature = EpicsSignal("CRYO:TEMP", write_pv="CRYO:SETP", name="temperature", tolerance=0.1)
volts = EpicsSignal("VOLTS", name="volts")
meter = EpicsSignalRO("METER", name="meter", auto_monitor=True)
shutter = EpicsSignal("CRYO:SHUTTER", name="shutter")
count = EpicsSignal("COUNT", name="count")
text = EpicsSignal("TEXT", name="text", string=True)
locked = EpicsSignal("LOCKED", name="locked")
disabled = EpicsSignal("DISABLED", name="disabled")
gauge = EpicsSignalRO("GAUGE", name="gauge")
trace = EpicsSignalRO("LONGS", name="trace")
scaler = Scaler("SC:", name="scaler")
diode = Diode("FREE", name="diode")
timed = TimedDiode("FREE", name="timed")

with init_devices():
    y = Motor("BL:y")
    gap = epics_signal_rw(float, "GAP")
    slow = epics_signal_rw(float, "SLOW")
    foil = epics_signal_rw(str, "FILTER")
    pressure = epics_signal_r(float, "GAUGE")

# The devices live on the RunEngine's loop.
assert RE(rd(pressure)).plan_result == 1

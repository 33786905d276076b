"""ophyd-async's simulators, opened as its own tutorial does, but with no RunEngine."""

from bluesky.run_engine import call_in_bluesky_event_loop
from ophyd_async import sim
from ophyd_async.core import (
    StaticPathProvider,
    UUIDFilenameProvider,
    callback_on_mock_put,
    init_devices,
    soft_signal_rw,
)
from ophyd_async.epics.motor import Motor
from witness import FOLDER, note

patterns = sim.PatternGenerator()

with init_devices():
    stage = sim.SimStage(patterns)
    pdet = sim.SimPointDetector(patterns)
    bdet = sim.SimBlobDetector(StaticPathProvider(UUIDFilenameProvider(), FOLDER), patterns)

with init_devices(mock=True):
    mocked = Motor("NOWHERE:m1")
callback_on_mock_put(mocked.motor_stop, lambda _: note("mocked stop"))


async def watch(signal):
    signal.subscribe_reading(lambda now: note(f"y at {now[signal.name]['value']}"))


call_in_bluesky_event_loop(watch(stage.y.user_readback))

# These are neither named nor connected.
focus = sim.SimMotor(units="um")
sample = soft_signal_rw(str, "foil")
lamp = soft_signal_rw(bool)
repeats = soft_signal_rw(int)

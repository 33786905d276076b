"""caproto's simulated motor, with faults that a test can set, and a detector."""

import asyncio

from caproto import ChannelType
from caproto.ioc_examples.fake_motor_record import FakeMotor
from caproto.server import PVGroup, SubGroup, pvproperty, run

WIDTH, HEIGHT = 400, 300
MOTOR = dict(velocity=20.0, resolution=0.001, user_limits=(-10, 100), tick_rate_hz=50.0)


class AreaDetector(PVGroup):
    """Starts as areaDetector does: in Continuous mode, and with its array plugin disabled."""

    mode = pvproperty(name="cam1:ImageMode", value=2)
    callbacks = pvproperty(name="cam1:ArrayCallbacks", value=0)
    acquire = pvproperty(name="cam1:Acquire", value=0)
    enabled = pvproperty(name="image1:EnableCallbacks", value=0)
    array = pvproperty(name="image1:ArrayData", value=[0], dtype=ChannelType.LONG, max_length=4)
    exposures = pvproperty(name="cam1:ArrayCounter_RBV", value=0)

    @acquire.putter
    async def acquire(self, instance, value):
        while value:
            await asyncio.sleep(0.05)
            await self.exposures.write(self.exposures.value + 1)
            if self.callbacks.value and self.enabled.value:
                await self.array.write([self.exposures.value] * 4)
            value = self.mode.value == 2
        return 0


class Counter(PVGroup):
    """Completes the put at once, counts up where it can be seen, and then lowers its flag."""

    start = pvproperty(value=0)
    counts = pvproperty(value=0)

    @start.putter
    async def start(self, instance, value):
        if value:
            self.counting = asyncio.create_task(self.count())

    async def count(self):
        for counts in range(1, 5):
            await asyncio.sleep(0.1)
            await self.counts.write(counts)
        await self.start.write(0)


class Mca(PVGroup):
    """As the mca record: a put to ERST ends with the count, and EGU is the calibration's unit."""

    data = pvproperty(name="mca1", value=[0], dtype=ChannelType.LONG, max_length=2048)
    length = pvproperty(name="mca1.NORD", value=0)
    used = pvproperty(name="mca1.NUSE", value=4)
    offset = pvproperty(name="mca1.CALO", value=1.0)
    slope = pvproperty(name="mca1.CALS", value=0.5)
    quadratic = pvproperty(name="mca1.CALQ", value=0.25)
    unit = pvproperty(name="mca1.EGU", value="keV", dtype=ChannelType.STRING)
    seconds = pvproperty(name="mca1.PRTM", value=0.05, units="ms")
    start = pvproperty(name="mca1.ERST", value=0)
    stop = pvproperty(name="mca1.STOP", value=0)
    acquiring = pvproperty(name="mca1.ACQG", value=0)

    @start.putter
    async def start(self, instance, value):
        await self.acquiring.write(1)
        await asyncio.sleep(self.seconds.value)
        await self.length.write(self.used.value)
        await self.data.write([10 * n for n in range(self.used.value)] or [99])
        await self.acquiring.write(0)
        return 0


class Table(PVGroup):
    rotation = SubGroup(FakeMotor, prefix="rot", **{**MOTOR, "user_limits": (-720, 720)})
    file = pvproperty(name="name", value="", dtype=ChannelType.STRING)
    path = pvproperty(value="", dtype=ChannelType.CHAR, max_length=256, string_encoding="utf-8")
    seconds = pvproperty(name="scaler.TP", value=1.0)
    counts = pvproperty(name="scaler.S2", value=0.0)
    count = pvproperty(name="scaler.CNT", value=0)

    @count.putter
    async def count(self, instance, value):
        await asyncio.sleep(self.seconds.value)
        await self.counts.write(1000 * self.seconds.value)
        return 0


class Beamline(PVGroup):
    mca = SubGroup(Mca, prefix="")
    table = SubGroup(Table, prefix="T:")
    camera = SubGroup(AreaDetector, prefix="AD:")
    counter = SubGroup(Counter, prefix="counter:")
    x = SubGroup(FakeMotor, prefix="x", **MOTOR)
    y = SubGroup(FakeMotor, prefix="y", **MOTOR)

    # Clients can't write these fields of x themselves.
    hls = pvproperty(value=0)
    msta = pvproperty(value=0)
    lvio = pvproperty(value=0)

    acquire = pvproperty(value=0)
    width = pvproperty(value=WIDTH)
    height = pvproperty(value=HEIGHT)
    image = pvproperty(value=[0], dtype=ChannelType.LONG, max_length=WIDTH * HEIGHT)
    pictures = 0

    @hls.putter
    async def hls(self, instance, value):
        await self.x.motor.field_inst.direction_of_travel.write(1)
        await self.x.motor.field_inst.user_high_limit_switch.write(value)

    @msta.putter
    async def msta(self, instance, value):
        await self.x.motor.field_inst.motor_status.write(value)

    @lvio.putter
    async def lvio(self, instance, value):
        await self.x.motor.field_inst.limit_violation.write(value)

    @acquire.putter
    async def acquire(self, instance, value):
        self.pictures += 1
        self.exposure = asyncio.create_task(self.publish(self.pictures))

    async def publish(self, first):
        """Like an area detector's plugin, this ends after the trigger's put has completed."""
        await asyncio.sleep(0.2)
        await self.image.write(list(range(first, first + WIDTH * HEIGHT)))


async def announce(async_lib):
    print("Server startup complete", flush=True)


run(Beamline(prefix="BL:").pvdb, interfaces=["127.0.0.1"], startup_hook=announce)

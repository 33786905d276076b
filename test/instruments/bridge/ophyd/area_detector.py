"""As much of an areaDetector's IOC as ophyd's SingleTrigger and ImagePlugin use.

Its pictures are unsigned, and each pixel holds 40,000 and the picture's number.
"""

import asyncio

import numpy as np
from caproto import ChannelDouble, ChannelEnum, ChannelInteger, ChannelShort, ChannelString
from caproto.asyncio.server import run

WIDTH, HEIGHT = 6, 4


class Acquire(ChannelInteger):
    exposure = None

    async def verify_value(self, value):
        if self.exposure and self.exposure is not asyncio.current_task():
            self.exposure.cancel()
        self.exposure = asyncio.create_task(self.expose()) if value else None
        return value

    async def expose(self):
        await asyncio.sleep(pvs["cam1:AcquireTime"].value)
        number = pvs["cam1:ArrayCounter"].value + 1
        await pvs["cam1:ArrayCounter"].write(number)
        if pvs["image1:EnableCallbacks"].value == "Enable":
            await pvs["image1:ArrayData"].write(np.full(100, 40_000 + number, "u2").view("i2"))
        await self.write(0)


def choice(*states):
    return ChannelEnum(value=states[0], enum_strings=states)


pvs = {
    "cam1:Acquire": Acquire(value=0),
    "cam1:AcquireTime": ChannelDouble(value=0.01),
    "cam1:ImageMode": choice("Single", "Multiple", "Continuous"),
    "cam1:ArrayCallbacks": choice("Disable", "Enable"),
    "cam1:ArrayCounter": ChannelInteger(value=0),
    "cam1:NumImages": ChannelInteger(value=1),
    "cam1:ArraySizeX": ChannelInteger(value=WIDTH),
    "cam1:ArraySizeY": ChannelInteger(value=HEIGHT),
    "cam1:PortName": ChannelString(value="CAM"),
    "image1:PortName": ChannelString(value="IMAGE"),
    "image1:NDArrayPort": ChannelString(value="CAM"),
    "image1:PluginType": ChannelString(value="NDPluginStdArrays"),
    "image1:EnableCallbacks": choice("Disable", "Enable"),
    "image1:BlockingCallbacks": choice("No", "Yes"),
    "image1:DataType": choice("UInt16"),
    "image1:ArraySize0": ChannelInteger(value=WIDTH),
    "image1:ArraySize1": ChannelInteger(value=HEIGHT),
    "image1:ArraySize2": ChannelInteger(value=0),
    "image1:ArrayData": ChannelShort(value=np.zeros(100, "i2")),
}


async def announce(_library):
    print("Server startup complete", flush=True)


served = {f"AD:{name}{suffix}": pv for name, pv in pvs.items() for suffix in ("", "_RBV")}
run(served, interfaces=["127.0.0.1"], startup_hook=announce)

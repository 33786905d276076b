"""A pymodbus RTU server with units 1 and 2. Values are laid out by pymodbus, not by us."""

import asyncio
import sys

from pymodbus.constants import Endian
from pymodbus.datastore import ModbusSequentialDataBlock, ModbusServerContext, ModbusSlaveContext
from pymodbus.payload import BinaryPayloadBuilder
from pymodbus.server.async_io import ModbusSerialServer
from pymodbus.transaction import ModbusRtuFramer


def samples(word_order):
    builder = BinaryPayloadBuilder(byteorder=Endian.Big, wordorder=word_order)
    builder.add_16bit_uint(65000)
    builder.add_16bit_int(-125)
    builder.add_32bit_uint(4_000_000_000)
    builder.add_32bit_int(-70_000)
    builder.add_32bit_float(21.7)
    return builder.to_registers()


class Oven(ModbusSequentialDataBlock):
    """Input 10 follows holding 10, a moment later."""

    def __init__(self, inputs):
        super().__init__(0, [0] * 20)
        self.inputs = inputs

    def setValues(self, address, values):
        super().setValues(address, values)
        if address == 10:
            asyncio.get_running_loop().call_later(0.3, self.inputs.setValues, 10, values)


def unit(word_order):
    inputs = ModbusSequentialDataBlock(0, samples(word_order) + [0] * 12)
    return ModbusSlaveContext(
        ir=inputs,
        hr=Oven(inputs),
        co=ModbusSequentialDataBlock(0, [False] * 4),
        di=ModbusSequentialDataBlock(0, [False, True]),
        zero_mode=True,
    )


async def serve():
    units = ModbusServerContext({1: unit(Endian.Big), 2: unit(Endian.Little)}, single=False)
    server = ModbusSerialServer(
        units, ModbusRtuFramer, port=sys.argv[1], ignore_missing_slaves=True
    )
    await server.start()
    print("ready", flush=True)
    await asyncio.Event().wait()


asyncio.run(serve())

"""Inside a bridge: instrument.ts as ophyd's devices. Each command goes into its ledger."""

import json
import os
import threading
import time
from http.client import HTTPConnection
from pathlib import Path

from ophyd import Signal
from ophyd.status import Status

HOST = Path("instrument.txt").read_text()
ENGINE = os.getppid()


def ask(kind, **command):
    sender = {"pid": ENGINE, "bridge": os.getpid(), "isOrphan": os.getppid() != ENGINE}
    connection = HTTPConnection(HOST)
    connection.request("POST", "/", json.dumps({"kind": kind, **command, **sender}))
    reply = json.load(connection.getresponse())
    connection.close()

    if "error" in reply:
        raise RuntimeError(reply["error"])
    return reply.get("value")


class Gauge(Signal):
    def __init__(self, name):
        super().__init__(name=name, metadata={"write_access": False})

    def get(self, **_options):
        return ask("read", parameter=self.name)


class Motor:
    parent = None

    def __init__(self, name, **description):
        self.name = name
        self._description = {"source": HOST, "dtype": "number", "shape": [], **description}

    def describe(self):
        return {self.name: self._description}

    def read(self):
        return {self.name: {"value": ask("read", parameter=self.name), "timestamp": time.time()}}

    def set(self, target):
        status = Status()
        threading.Thread(target=self._move, args=(target, status), daemon=True).start()
        return status

    def stop(self, success=False):
        ask("stop")

    def _move(self, target, status):
        try:
            ask("move", input={self.name: target})
        except RuntimeError as error:
            status.set_exception(error)
        else:
            status.set_finished()


ask("connect")

x, y, z = (Motor(name, units="um") for name in "xyz")
shutter = Motor("shutter", dtype="string", choices=["closed", "open"])
pressure, signal = Gauge("pressure"), Gauge("signal")

"""A user's own instrument classes. Like hardware, their state lies outside their process."""

import ctypes
import os
import time
from pathlib import Path

import numpy as np
from pymeasure.adapters import FakeAdapter
from pymeasure.instruments import Instrument


class Hutch(Instrument):
    def __init__(self, folder, password=None):
        super().__init__(FakeAdapter(), "Hutch", includeSCPI=False)
        self._folder = Path(folder)
        self._z = 0.0
        self._note(f"connect {os.getpid()}")
        os.write(1, b"A vendor's banner\n")
        if self._has("away"):
            raise ConnectionError(f"The login with {password} was refused")

    def _has(self, name):
        return (self._folder / name).exists()

    def _note(self, line):
        with open(self._folder / "ledger", "a") as ledger:
            print(line, file=ledger)

    @property
    def shutter(self):
        return (self._folder / "shutter").read_text()

    @shutter.setter
    def shutter(self, state):
        print("Driving the shutter")
        self._note(f"shutter={state}")
        if self._has("stuck"):
            (self._folder / "stuck").unlink()
            raise RuntimeError("Stuck.")
        (self._folder / "shutter").write_text(state)

    @property
    def z(self):
        return self._z

    @z.setter
    def z(self, target):
        self._note(f"z={target:g}")
        if target == 13:
            ctypes.string_at(0)
        while self._has("hold"):
            time.sleep(0.01)
        self._z = target

    @property
    def picture(self):
        return np.arange(6, dtype=">u2").reshape(2, 3)

    def halt(self):
        self._note("halt")
        (self._folder / "hold").unlink(missing_ok=True)

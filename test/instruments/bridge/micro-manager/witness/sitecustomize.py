"""Notes how the demo devices stand, which they forget as they are let go."""

import os

import pymmcore


class WitnessedCore(pymmcore.CMMCore):
    def startSequenceAcquisition(self, *given):
        super().startSequenceAcquisition(*given)
        self._note("started")

    def unloadAllDevices(self):
        self._note("let go")
        super().unloadAllDevices()

    def _note(self, when):
        shutter = "open" if self.getShutterOpen() else "closed"
        camera = "running" if self.isSequenceRunning() else "idle"
        with open(os.environ["WITNESS_FILE"], "a") as file:
            print(f"{when}: {shutter}, {camera}", file=file)


pymmcore.CMMCore = WitnessedCore

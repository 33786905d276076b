"""Shutters, and the autoshutter that opens one for each exposure."""

from collections.abc import Collection

import pymmcore

from ...contract import InputError, Operation, Parameter, Servo, Value
from .devices import CORE, Devices, Key, Setting

AUTOSHUTTER: Key = (CORE, "AutoShutter")
STATES = ("closed", "open")


class Light:
    """The core's own autoshutter is set afresh for each exposure, from what is kept here."""

    def __init__(self, devices: Devices, instrument: str, chosen: Collection[str]) -> None:
        """`chosen` are the shutters that a preset can make the present one."""
        self._devices = devices
        self._core = core = devices.core
        self._instrument = instrument
        self._all = devices.of_type(pymmcore.ShutterDevice)
        self.in_role = [it for it in self._all if it in (*chosen, core.getShutterDevice())]
        worked = [part for label in self.in_role for part in (label, *devices.parts_of(label))]
        #: Those that no exposure opens, such as a laser's own. Each is a parameter by itself.
        self.others = [it for it in self._all if it not in worked]
        self.mode = "on" if core.getAutoShutter() else "off"
        self._is_held_open = False
        self._closed_by_stop: set[str] = set()

    @property
    def is_blocked(self) -> bool:
        return self.mode == "blocked"

    def why_dark(self) -> str | None:
        """Why an image would be dark though nobody has asked for that."""
        name = self._instrument
        if self.is_blocked and not self._is_held_open:
            return (
                f"The light of {name} has been shut off, by Stop or the safe state. Set "
                f"{name}.autoshutter to on (or to off, for a dark image), or open {name}.shutter."
            )
        if closed := ", ".join(sorted(self._closed_by_stop)):
            return (
                f"Stop has closed {closed} of {name}. Set it to open, or to closed to keep it so."
            )
        return None

    def arm(self, operation: Operation) -> None:
        """Call it just before an exposure. A shutter that was opened on purpose stays open."""
        if self._is_held_open and not self._core.getShutterOpen():
            self._is_held_open = False
        if why := self.why_dark():
            raise InputError(why)
        self._core.setAutoShutter(self.mode == "on" and not self._is_held_open)
        operation.check()

    def end_exposure(self) -> None:
        """For a camera that failed, or that doesn't tell the core when its sequence has ended."""
        if self._core.getAutoShutter() and self._core.getShutterOpen():
            self._core.setShutterOpen(False)

    def get_autoshutter(self) -> str:
        return "1" if self.mode == "on" else "0"

    def set_autoshutter(self, value: str) -> None:
        """A change of channel must not undo the safe state."""
        if not self.is_blocked:
            self.mode = "on" if value == "1" else "off"

    def note(self, setting: Setting) -> None:
        """A preset or a property may work a shutter too."""
        if setting.label in self._all and setting.name == "State":
            self._note(setting.label, self._core.getShutterOpen(setting.label))

    def shut_off(self) -> None:
        """Closes the present shutter, and then any other that is open."""
        try:
            self._close_present()
        finally:
            for label in self._all:
                if self._core.getShutterOpen(label):
                    self._closed_by_stop.update({label} & set(self.others))
                    self._core.setShutterOpen(label, False)

    def let_go(self) -> None:
        """Nobody would be left to close what was opened here."""
        if self._is_held_open:
            self._close_present()

    def shutter(self, label: str | None = None) -> Parameter:
        """Without `label`, whichever is the present one."""
        core = self._core

        def write(target: Value, operation: Operation) -> None:
            which, is_open = label or core.getShutterDevice(), target == "open"
            if which:
                core.setShutterOpen(which, is_open)
                self._note(which, is_open)
                if is_open and operation.stopped.is_set():
                    core.setShutterOpen(which, False)
                self._devices.wait([which], operation)

        usual = "The shutter. While autoshutter is on, leave it closed: each exposure opens it"
        return Parameter(
            description=f"The shutter {label}" if label else usual,
            kind="choice",
            choices=STATES,
            read=lambda: STATES[core.getShutterOpen(label) if label else core.getShutterOpen()],
            write=write,
            servo=None if label else Servo("autoshutter", on="on", safe="blocked"),
        )

    def _close_present(self) -> None:
        try:
            if self.mode == "off" and self._core.getShutterOpen():
                self.mode = "blocked"
        finally:
            self._is_held_open = False
            self._core.setShutterOpen(False)

    def _note(self, label: str, is_open: bool) -> None:
        self._closed_by_stop.discard(label)
        if label != self._core.getShutterDevice():
            return
        self._is_held_open = is_open
        if is_open:
            self._core.setAutoShutter(False)

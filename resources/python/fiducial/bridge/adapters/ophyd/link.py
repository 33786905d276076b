"""Whether a device's servers are there."""

import textwrap
from functools import cached_property

from ...failures import text_of
from .device import Device, Ending
from .module import CONNECT_S
from .pseudo import moved_as

#: ophyd-async lists every PV of a device that is away.
REASON_LENGTH = 160


class Link:
    def __init__(self, device: Device) -> None:
        self._device = moved_as(device)
        self._connecting: Ending | None = None
        self._last_failure = "It does not answer."

    def begin(self) -> None:
        """ophyd's devices connect by themselves. To connect a mock again would make it real."""
        device, tried = self._device, self._connecting
        if not device.is_a("ophyd_async.Device") or device["_mock"] is not None:
            return
        if tried is None or (tried.done() and tried.exception()):
            self._connecting = device.start("connect", timeout=CONNECT_S)

    @property
    def is_connecting(self) -> bool:
        return not self._connecting.done() if self._connecting else bool(self._why_disconnected())

    def why_unconnected(self) -> str:
        """Empty once it has connected. It asks no server."""
        if self._connecting is None:
            return self._why_disconnected()
        if not self._connecting.done():
            return self._last_failure
        if error := self._connecting.exception():
            self._last_failure = f"{textwrap.shorten(text_of(error), REASON_LENGTH)}."
        return self._last_failure if error else ""

    def why_lost(self) -> str:
        """Empty while it is there. ophyd-async keeps no such state, so its server is asked."""
        if not self._device.is_async:
            return self._why_disconnected()
        try:
            if self._probe:
                self._probe.call("read", cached=False)
        except Exception:
            return f"{self._probe and self._probe.address} does not answer."
        return ""

    @cached_property
    def is_remote(self) -> bool:
        return any(each.address for each in self._device.walk())

    @cached_property
    def _probe(self) -> Device | None:
        signals = (each for each in self._device.walk() if each.address and each.can("read"))
        return next(signals, None)

    def _why_disconnected(self) -> str:
        if self._device["connected"] is not False:
            return ""
        remote = [each for each in self._device.walk() if each.address]
        away = [each.address for each in remote if not each["connected"]]
        return f"{away[0] if away else 'It'} is not connected."

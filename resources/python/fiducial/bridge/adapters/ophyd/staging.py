"""What is staged. As in Bluesky, a device is staged once for a run, and not at each point.

Staging an areaDetector writes dozens of PVs and opens a file.
"""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache

from ...contract import Operation
from ...failures import text_of
from .catalogue import is_triggered
from .device import Device
from .motion import GLANCE_S, reason_of

STUCK_S = 60


class Stage:
    """One device that is staged as a whole."""

    def __init__(self, device: Device, log: Callable[[str], None]) -> None:
        self.device = device
        #: Goes up with each staging, after which a detector's fields and files are new.
        self.number = 0
        self.is_staged = False
        self._log = log
        self._is_due = False
        #: An unstaging has failed, as when its IOC was away, and is owed.
        self._is_half_staged = False
        self._users = 0
        self._lock = threading.RLock()

    def stage(self, operation: Operation) -> None:
        with self._turn(operation):
            self._unstage_if_due()
            if self.is_staged:
                return

            self.unstage()
            operation.check()
            self.is_staged = True
            self.number += 1
            try:
                if self.device.can("stage"):
                    self.device.start("stage").result()
            except Exception as error:
                self.unstage()
                name = self.device.name
                raise RuntimeError(f"{name} could not be staged: {reason_of(error)}") from error

    @contextmanager
    def in_use(self, operation: Operation) -> Iterator[None]:
        """Whatever goes wrong within, the device is unstaged."""
        with self._turn(operation):
            self.stage(operation)
            self._users += 1
        try:
            yield
        except BaseException:
            self.unstage()
            raise
        finally:
            with self._lock:
                self._users -= 1
                self._unstage_if_due()

    def release(self) -> None:
        """Returns at once. The next staging comes after it, and a count under way before it."""
        if self.is_staged:
            self._is_due = True
            threading.Thread(target=self._unstage_if_due, daemon=True).start()

    def unstage(self) -> None:
        with self._lock:
            self._is_due = False
            if not self.is_staged and not self._is_half_staged:
                return
            try:
                if self.device.can("unstage"):
                    self.device.start("unstage").result()
                self._is_half_staged = False
            except Exception as error:
                self._is_half_staged = True
                self._log(f"{self.device.name} could not be unstaged: {text_of(error)}")
            finally:
                self.is_staged = False

    @contextmanager
    def _turn(self, operation: Operation) -> Iterator[None]:
        """ophyd's staging waits for ever for a signal that doesn't take its value."""
        until = time.monotonic() + STUCK_S
        while not self._lock.acquire(timeout=GLANCE_S):
            operation.check()
            if time.monotonic() > until:
                name = self.device.name
                raise RuntimeError(f"{name} is stuck in an earlier staging. Press Reconnect.")
        try:
            yield
        finally:
            self._lock.release()

    def _unstage_if_due(self) -> None:
        with self._lock:
            if self._is_due and self._users == 0:
                self.unstage()


class Staging:
    def __init__(self, log: Callable[[str], None]) -> None:
        self._log = log
        self._stages: dict[int, Stage] = {}
        self._moved: set[Device] = set()

    @property
    def stages(self) -> list[Stage]:
        return list(self._stages.values())

    def stage_of(self, part: Device) -> Stage:
        device = _staged_as(part)
        key = id(device.source)
        return self._stages.get(key) or self._stages.setdefault(key, Stage(device, self._log))

    def note_move(self, positioner: Device) -> None:
        """Bluesky stages the motors of a scan, but not one that is only moved."""
        self._moved.add(positioner)

    def stage_moved(self, operation: Operation) -> None:
        for positioner in self._moved.copy():
            self.stage_of(positioner).stage(operation)

    def release(self) -> None:
        self._moved.clear()
        for stage in self.stages:
            stage.release()


@cache
def _staged_as(part: Device) -> Device:
    """Bluesky stages the whole device of which it uses a part."""
    return next(each for each in part.lineage() if _stages(each, part))


def _stages(holder: Device, part: Device) -> bool:
    """ophyd's device stages all its parts. One of ophyd-async's may leave its detectors out."""
    if holder is part or holder.is_a("ophyd.Device"):
        return True
    return holder.can("stage") and not any(map(is_triggered, holder.walk()))


def is_trivial(device: Device) -> bool:
    """Whether staging it does nothing."""
    return all(
        not each.can("stage")
        or (each.inherits("stage", "BlueskyInterface") and not each["stage_sigs"])
        for each in device.walk()
    )

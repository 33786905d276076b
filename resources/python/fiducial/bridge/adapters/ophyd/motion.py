"""A move or a count, from its start to its end, and Stop."""

import threading
import time
from collections.abc import Callable, Iterable, Sequence
from concurrent import futures
from contextlib import suppress
from functools import partial

from ...contract import ContactLost, Operation
from ...failures import text_of
from .device import Device, Ending
from .link import Link, moved_as

#: How often a wait looks for Stop, and for a lost server. The act's own end wakes it at once.
GLANCE_S = 0.02
LOST_CHECK_S = 0.25

#: How long a device has to come to rest. The engine waits 2 s for an answer to Stop.
HALTING_S = 1.5
#: As above, for one that nothing can halt. The safe state shouldn't wait for that.
COASTING_S = 0.2


class Failed(RuntimeError):
    """A device's Status has failed. The cause is its own error."""


class Motion:
    """What one device was last told to do. It may outlast the call that began it."""

    def __init__(
        self,
        device: Device,
        link: Link,
        doing: str,
        halt: Callable[[], None] | None,
        is_drifting: Callable[[], bool] = lambda: False,
    ) -> None:
        self._device = device
        self._link = link
        self._doing = doing
        self._halt = halt
        self._is_drifting = is_drifting
        self._ending: Ending | None = None

    @property
    def is_under_way(self) -> bool:
        """Or has not been seen to come to rest."""
        return self._ending is not None

    def carry_out(self, start: Callable[[], Ending], operation: Operation) -> None:
        operation.check()
        ending = self._begin(start)

        # Stop may have come between the check and the command.
        if operation.stopped.is_set() and self._halt and not ending.done():
            with suppress(Exception):
                self._halt()

        self._await(ending, operation)
        has_failed = not ending.done() or ending.cancelled() or ending.exception() is not None
        if operation.stopped.is_set():
            self._await_rest(ending)
            if not ending.done() or ending.cancelled() or ending.exception():
                operation.check()
        elif has_failed:
            self._fail(ending)

        if self._ending is ending:
            self._ending = None

    def abandon(self) -> None:
        """For one that has been halted, whose Status would go on waiting."""
        if ending := self._ending:
            ending.cancel()

    def confirm_rest(self) -> Callable[[], None]:
        """Is about the act that is under way now, and not one that the safe state begins."""
        ending = self._ending
        return partial(self._await_rest, ending) if ending else lambda: None

    def _begin(self, start: Callable[[], Ending]) -> Ending:
        """Some devices do their work within the call, and are under way before it returns."""
        calling: Ending = futures.Future()
        self._ending = calling
        try:
            ending = start()
        except Exception as error:
            ending = futures.Future()
            ending.set_exception(error)

        self._ending = ending
        ending.add_done_callback(lambda _: calling.cancel())
        return ending

    def _await(self, ending: Ending, operation: Operation) -> None:
        checked_at = time.monotonic()
        while not _ends_within(ending, GLANCE_S) and not operation.stopped.is_set():
            if time.monotonic() - checked_at > LOST_CHECK_S:
                self._check_contact(ending)
                checked_at = time.monotonic()

    def _check_contact(self, ending: Ending) -> None:
        """ophyd's Status never ends if its IOC has gone."""
        if why := self._link.why_lost():
            ending.cancel()
            self._ending = None
            raise ContactLost(f"{self._device.name} was lost while {self._doing}. {why}")

    def _fail(self, ending: Ending) -> None:
        self._check_contact(ending)
        self._ending = None
        error = futures.CancelledError() if ending.cancelled() else ending.exception()
        raise Failed(f"{self._device.name} failed: {reason_of(error)}") from error

    def _await_rest(self, ending: Ending) -> None:
        until = time.monotonic() + (HALTING_S if self._halt else COASTING_S)
        while not _ends_within(ending, GLANCE_S) or self._is_drifting():
            if time.monotonic() > until:
                cause = "was told to stop, but" if self._halt else "can't be halted, and"
                raise ContactLost(f"{self._device.name} {cause} is still {self._doing}.")

        if self._ending is ending:
            self._ending = None


def _ends_within(ending: Ending, seconds: float) -> bool:
    with suppress(futures.TimeoutError, futures.CancelledError):
        ending.exception(seconds)
    return ending.done()


def reason_of(error: BaseException | None) -> str:
    """The error that ophyd makes up is advice to the author of the device's class."""
    if error is None or type(error).__name__ == "UnknownStatusFailure":
        return "It gave no reason."
    return text_of(error)


def stoppable_in(device: Device) -> list[Device]:
    """The `stop` of ophyd's plain Device only passes the word to its parts, one after another."""
    return [
        each
        for each in moved_as(device).walk()
        if each.can("stop")
        and not each.inherits("stop", "Device")
        and not each.is_a("ophyd.PseudoSingle")
    ]


def stop(device: Device) -> None:
    try:
        device.start("stop", success=False).result()
    except TypeError as error:
        if "success" not in str(error):
            raise
        device.start("stop").result()


def side_by_side(jobs: Iterable[tuple[str, Callable[[], None]]], seconds: float) -> list[str]:
    """Runs each on a thread of its own. Returns a sentence for each that failed or didn't end."""
    problems: dict[int, str] = {}

    def run(index: int, name: str, job: Callable[[], None]) -> None:
        try:
            job()
            del problems[index]
        except ContactLost as error:
            problems[index] = str(error)
        except Exception as error:
            problems[index] = f"{name}: {text_of(error)}"

    threads = []
    for index, (name, job) in enumerate(jobs):
        problems[index] = f"{name} did not answer."
        threads.append(threading.Thread(target=run, args=(index, name, job), daemon=True))
        threads[-1].start()

    until = time.monotonic() + seconds
    for thread in threads:
        thread.join(max(until - time.monotonic(), 0))
    return list(problems.copy().values())


def halter(devices: Sequence[Device]) -> Callable[[], None] | None:
    def halt() -> None:
        side_by_side(((each.name, partial(stop, each)) for each in devices), HALTING_S)

    return halt if devices else None

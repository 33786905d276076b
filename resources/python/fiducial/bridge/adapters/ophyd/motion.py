"""A move or a count, from its start to its end, and Stop."""

import threading
import time
from collections.abc import Callable, Iterable, Sequence
from concurrent import futures
from contextlib import suppress
from functools import partial
from typing import NoReturn

from ...contract import ContactLost, Operation
from ...failures import text_of
from .device import Device, Ending
from .link import Link
from .pseudo import moved_as

#: How often a wait looks for Stop, and for a lost server. The act's own end wakes it at once.
GLANCE_S = 0.02
LOST_CHECK_S = 0.25

#: How long a device has to come to rest. The engine waits 2 s for an answer to Stop.
HALTING_S = 1.5
#: As above, for one that nothing can halt. The safe state shouldn't wait for that.
COASTING_S = 0.2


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
        if operation.stopped.is_set() and not ending.done():
            self._try_to_halt()

        self._await(ending, operation)
        if operation.stopped.is_set():
            self._await_rest(ending)
        self._forget(ending)

        error = futures.CancelledError() if ending.cancelled() else ending.exception()
        if error:
            operation.check()
            self._fail(ending, error)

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
            self._forget(ending)
            raise ContactLost(f"{self._device.name} was lost while {self._doing}. {why}")

    def _fail(self, ending: Ending, error: BaseException) -> NoReturn:
        """As in Bluesky, what has failed is stopped. It may only have run out of time."""
        name = self._device.name
        self._check_contact(ending)
        if self._halt is None and isinstance(error, TimeoutError):
            raise ContactLost(f"{name} ran out of time, and may still be {self._doing}: {error}")

        self._try_to_halt()
        raise RuntimeError(f"{name} failed: {reason_of(error)}") from error

    def _try_to_halt(self) -> None:
        with suppress(Exception):
            if self._halt:
                self._halt()

    def _forget(self, ending: Ending) -> None:
        if self._ending is ending:
            self._ending = None

    def _await_rest(self, ending: Ending) -> None:
        until = time.monotonic() + (HALTING_S if self._halt else COASTING_S)
        while not _ends_within(ending, GLANCE_S) or self._is_drifting():
            if time.monotonic() > until:
                cause = "was told to stop, but" if self._halt else "can't be halted, and"
                raise ContactLost(f"{self._device.name} {cause} is still {self._doing}.")
        self._forget(ending)


def _ends_within(ending: Ending, seconds: float) -> bool:
    with suppress(futures.TimeoutError, futures.CancelledError):
        ending.exception(seconds)
    return ending.done()


def reason_of(error: BaseException) -> str:
    return "It gave no reason." if has_no_reason(error) else text_of(error)


def has_no_reason(error: BaseException | None) -> bool:
    """The error that ophyd then makes up is advice to the author of the device's class."""
    return type(error).__name__ == "UnknownStatusFailure"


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

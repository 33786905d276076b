"""The one line to a bench instrument, on which a question must get its own answer."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from ...contract import ContactLost, Operation
from ...failures import text_of

#: How long a reading waits behind an act, and behind other readings.
BEHIND_ACT_S = 1
BEHIND_READS_S = 8

#: An act that has been told to stop keeps the line from the safe state for no longer than this.
STOPPED_ACT_S = 0.5

#: For so long after a timeout, its answer may yet come.
LATE_ANSWER_S = 60


class Busy(ContactLost):
    """A reading could not get the line."""


class Line:
    """One exchange at a time. An act goes before any reading that is waiting.

    Of readings the newest goes first, so that a run's doesn't wait for a console's whole sweep.
    """

    def __init__(self, discard_input: Callable[[], None]) -> None:
        self._discard_input = discard_input
        self._changed = threading.Condition()
        self._is_reading = False
        self._acts: list[Operation] = []
        self._acts_waiting = 0
        self._readers: list[object] = []
        self._lost_at = -float("inf")

    @contextmanager
    def reading(self) -> Iterator[None]:
        with self._changed:
            self._wait_to_read()
            self._is_reading = True

        try:
            with self._exchange():
                yield
        finally:
            with self._changed:
                self._is_reading = False
                self._changed.notify_all()

    @contextmanager
    def acting(self, operation: Operation) -> Iterator[None]:
        with self._changed:
            self._acts_waiting += 1
            while not self._changed.wait_for(self._is_idle, STOPPED_ACT_S):
                is_hogged = self._acts and all(act.stopped.is_set() for act in self._acts)
                if is_hogged or operation.stopped.is_set():
                    break
            self._acts_waiting -= 1
            self._acts.append(operation)

        try:
            operation.check()
            with self._exchange():
                yield
        finally:
            with self._changed:
                self._acts.remove(operation)
                self._changed.notify_all()

    @contextmanager
    def trying(self) -> Iterator[None]:
        """For a question within an exchange that may fail. Its answer is not left for the next."""
        try:
            yield
        except Exception:
            self._lost_at = time.monotonic()
            self._get_in_step()

    def wait_for_acts(self, seconds: float) -> bool:
        """Whether every act has ended by then."""
        with self._changed:
            return self._changed.wait_for(lambda: not self._acts, seconds)

    def _wait_to_read(self) -> None:
        ticket = object()
        until = time.monotonic() + BEHIND_READS_S

        def is_next() -> bool:
            return self._is_idle() and not self._acts_waiting and self._readers[-1] is ticket

        self._readers.append(ticket)
        try:
            while not self._changed.wait_for(is_next, BEHIND_ACT_S):
                if self._acts or time.monotonic() > until:
                    raise Busy("Its line is busy.")
        finally:
            self._readers.remove(ticket)
            self._changed.notify_all()

    def _is_idle(self) -> bool:
        return not (self._is_reading or self._acts)

    def _get_in_step(self) -> None:
        with suppress(Exception):
            self._discard_input()

    @contextmanager
    def _exchange(self) -> Iterator[None]:
        if time.monotonic() - self._lost_at < LATE_ANSWER_S:
            self._get_in_step()

        try:
            yield
        except (ValueError, KeyError):
            self._get_in_step()  # An answer that makes no sense may be that of an earlier command.
            raise
        except Exception as error:
            if not is_lost_contact(error):
                raise
            self._lost_at = time.monotonic()
            raise ContactLost(text_of(error)) from error


def is_lost_contact(error: Exception) -> bool:
    """A timeout or a broken connection. PyVISA is known by name, since a mock needs none of it."""
    return isinstance(error, OSError) or type(error).__name__ in ("VisaIOError", "InvalidSession")

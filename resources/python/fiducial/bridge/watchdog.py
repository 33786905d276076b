"""What the bridge does for an engine that has died. Connecting afresh could home a stage."""

import json
import os
import threading
import time
from collections.abc import Callable, Iterable
from concurrent import futures
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import TypedDict, cast

from .contract import ContactLost, Instrument, Operation, Parameter, Reading, Value
from .failures import text_of
from .pipe import Json, Message

#: How long a value waits for the stop, and for the value before it, as in the engine.
PATIENCE_S = 0.9
#: How long a value is tried again, and how long a write may take if its parameter doesn't say.
TRIES_S = 10
WRITE_S = 60
PAUSE_S = 0.25
CLOSING_S = 10


class Entry(TypedDict):
    name: str
    value: Value
    unit: str
    tolerance: float


@dataclass
class SafeValue:
    name: str
    value: Value
    unit: str
    tolerance: float
    #: Each as the engine will record it. One that is under way is in doubt until it ends.
    tries: list[dict[str, Json]] = field(default_factory=list)
    written: threading.Event = field(default_factory=threading.Event)

    def pursue(self, parameter: Parameter, report: Callable[[], None]) -> None:
        until = time.monotonic() + TRIES_S
        while not self._try(parameter, report) and time.monotonic() < until:
            time.sleep(PAUSE_S)

    def _try(self, parameter: Parameter, report: Callable[[], None]) -> bool:
        now = time.time() * 1000
        attempt: dict[str, Json] = {
            "name": self.name,
            "to": self.value,
            "unit": self.unit,
            "isFirst": not self.tries,
            "startedAt": now,
            "endedAt": now,
            "status": "in-doubt",
            "problem": "Its bridge had not seen it end.",
        }
        self.tries.append(attempt)

        try:
            self._set(parameter)
            attempt.update(status="succeeded", problem="")
        except Exception as error:
            status = "in-doubt" if isinstance(error, ContactLost) else "failed"
            attempt.update(status=status, problem=text_of(error))

        attempt["endedAt"] = time.time() * 1000
        report()
        return attempt["status"] == "succeeded"

    def _set(self, parameter: Parameter) -> None:
        try:
            if parameter.write is None:
                raise RuntimeError("It is read-only.")
            parameter.write(self.value, Operation())
        finally:
            self.written.set()

        if not parameter.no_readback:
            self._confirm(parameter)

    def _confirm(self, parameter: Parameter) -> None:
        """Waits for as long as the readback goes on changing: a move is not sent again."""
        before = None
        while not self._is_safe(now := parameter.read()):
            if now == before:
                value = now.value if isinstance(now, Reading) else now
                raise RuntimeError(f"It was sent to {self.value}, but reads {value}.")
            before = now
            time.sleep(PAUSE_S)

    def _is_safe(self, given: Value | Reading) -> bool:
        reading = given if isinstance(given, Reading) else Reading(given)
        if reading.quality != "good":
            return False
        if isinstance(reading.value, str) or isinstance(self.value, str):
            return reading.value == self.value
        return abs(reading.value - self.value) <= self.tolerance


class Watchdog:
    """The safe values that the engine left with the bridge, and the file that tells their fate."""

    def __init__(self, values: Iterable[SafeValue] = (), report_file: str = "") -> None:
        self._values = list(values)
        self._report_file = report_file
        self._reporting = threading.Lock()

    @classmethod
    def from_request(cls, request: Message) -> "Watchdog":
        entries = cast(list[Entry], request["values"])
        values = [SafeValue(**each) for each in entries]
        return cls(values, str(request["reportFile"]))

    def carry_out(self, instrument: Instrument, is_busy: bool) -> None:
        allowed: list[tuple[threading.Thread, float]] = []

        if instrument.stop and (is_busy or self._values):
            stopping = _begin(instrument.stop)
            allowed.append((stopping, TRIES_S))
            stopping.join(PATIENCE_S)

        for each in self._values:
            if parameter := instrument.parameters.get(each.name):
                setting = _begin(partial(each.pursue, parameter, self._report))
                allowed.append((setting, TRIES_S + (parameter.timeout_s or WRITE_S)))
                each.written.wait(PATIENCE_S)

        self._report()  # A slow ramp may outlast the wait of whoever records it.
        began = time.monotonic()
        for thread, seconds in allowed:
            thread.join(max(began + seconds - time.monotonic(), 0))
        self._report(is_over=True)

    def _report(self, is_over: bool = False) -> None:
        if not self._values:
            return
        draft = Path(f"{self._report_file}.partial")

        # A full disk must not end the tries.
        with self._reporting, suppress(OSError):
            tries = [dict(attempt) for each in self._values for attempt in each.tries]
            draft.write_text(json.dumps({"isOver": is_over, "tries": tries}))
            os.replace(draft, self._report_file)


def let_go(instrument: Instrument, endings: Iterable[futures.Future[None]]) -> None:
    """Closes the instrument once its streams have ended. A library that hangs ends the process."""
    deadline = threading.Timer(CLOSING_S, os._exit, (0,))
    deadline.daemon = True
    deadline.start()

    futures.wait(endings, timeout=PATIENCE_S)
    if instrument.close:
        with suppress(Exception):
            instrument.close()


def _begin(work: Callable[[], None]) -> threading.Thread:
    thread = threading.Thread(target=work, daemon=True)
    thread.start()
    return thread

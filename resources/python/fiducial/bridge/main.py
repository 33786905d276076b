"""The bridge's life: it connects one instrument, and serves it until it is closed or orphaned."""

import faulthandler
import importlib
import os
import queue
import signal
import sqlite3
import threading
import traceback
from typing import TYPE_CHECKING, NoReturn

from .failures import failure_of
from .pipe import Message, Pipe, silence_output

if TYPE_CHECKING:
    from .session import Session

#: How long an earlier bridge may go on making the same instrument safe and letting go of it.
PREDECESSOR_S = 25


class Bridge:
    def __init__(self) -> None:
        self._pipe = Pipe()
        self._session: Session | None = None
        #: The request to close, or None if the engine has gone.
        self._ending: queue.SimpleQueue[Message | None] = queue.SimpleQueue()

    def run(self) -> NoReturn:
        """Libraries are imported, opened and closed on the main thread, as some of them expect."""
        request = self._pipe.receive()
        if request is None:
            os._exit(0)
        threading.Thread(target=self._listen, daemon=True).start()

        try:
            lock = _wait_for_predecessor(str(request["lockFile"]))
            self._session = session = self._connect(request)
            self._pipe.send({"id": request["id"], "result": session.description()})
        except BaseException as error:  # A user's module may call sys.exit().
            self._pipe.send({"id": request["id"], "failure": failure_of(error)})
            os._exit(0)

        signal.signal(signal.SIGTERM, lambda _number, _frame: self._ending.put(None))
        if self._ending.get() is None:
            silence_output()
            session.make_safe()
        session.close()
        del lock
        os._exit(0)  # A library's own threads may never end.

    def _connect(self, request: Message) -> "Session":
        from .session import Session

        adapter = importlib.import_module(f"{__package__}.adapters.{request['adapter']}")
        return Session(self._pipe, adapter.connect, request)

    def _listen(self) -> None:
        try:
            while (request := self._pipe.receive()) and request["method"] != "close":
                if self._session:
                    self._session.take(request)
        except Exception:  # A bridge that lived on would be deaf to Stop.
            traceback.print_exc()
            request = None

        if self._session is None:
            os._exit(0)
        self._ending.put(request)


def _wait_for_predecessor(lock_file: str) -> sqlite3.Connection:
    """SQLite's lock is the same on every system, and ends with its process."""
    lock = sqlite3.connect(lock_file, timeout=PREDECESSOR_S)
    try:
        lock.execute("PRAGMA journal_mode = OFF")
        lock.execute("BEGIN EXCLUSIVE")
    except sqlite3.OperationalError as error:
        still = "An earlier Fiducial is still making it safe. Press Reconnect in a while."
        raise RuntimeError(still) from error
    return lock


def main() -> NoReturn:
    faulthandler.enable(all_threads=False)
    Bridge().run()

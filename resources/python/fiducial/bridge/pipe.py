"""The pipe to the engine. It needs no package, so that it can tell which one is missing.

After the greeting, a message is two 32-bit little-endian lengths, a JSON object, and raw bytes.
"""

import json
import os
import struct
import sys
import threading
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import TypeAlias

Json: TypeAlias = "bool | int | float | str | Sequence[Json] | Mapping[str, Json] | None"
Message: TypeAlias = Mapping[str, Json]

GREETING = b"\0fiducial bridge\0"
LENGTHS = struct.Struct("<II")


class Pipe:
    """Takes the standard input and output for itself. What a library prints goes to the log."""

    def __init__(self) -> None:
        self._input = os.fdopen(os.dup(0), "rb")
        self._output = os.fdopen(os.dup(1), "wb")
        self._sending = threading.Lock()

        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        os.dup2(2, 1)
        sys.stdout = sys.stderr
        self._write(GREETING)

    def receive(self) -> Message | None:
        """None once the engine has gone."""
        with suppress(OSError, struct.error, json.JSONDecodeError):
            length, _ = LENGTHS.unpack(self._input.read(LENGTHS.size))
            message: Message = json.loads(self._input.read(length))
            return message
        return None

    def send(self, message: Message, *arrays: memoryview) -> None:
        text = json.dumps(message, allow_nan=False).encode()
        lengths = LENGTHS.pack(len(text), sum(array.nbytes for array in arrays))
        self._write(lengths + text, *arrays)

    def _write(self, *parts: bytes | memoryview) -> None:
        # `receive` is what notices that the engine has gone.
        with self._sending, suppress(OSError):
            for part in parts:
                self._output.write(part)
            self._output.flush()


def silence_output() -> None:
    """With the engine gone, a library's printing would raise an error in the midst of a stop."""
    nowhere = os.open(os.devnull, os.O_WRONLY)
    os.dup2(nowhere, 1)
    os.dup2(nowhere, 2)

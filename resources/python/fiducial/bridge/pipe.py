"""The pipe to the engine. It needs no package, so that it can tell which one is missing.

After the greeting, a message is two 32-bit little-endian lengths, a JSON object, and raw bytes.
"""

import json
import os
import socket
import struct
import sys
import threading
from collections import deque
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import TypeAlias

Json: TypeAlias = "bool | int | float | str | Sequence[Json] | Mapping[str, Json] | None"
Message: TypeAlias = Mapping[str, Json]

GREETING = b"\0fiducial bridge\0"
LENGTHS = struct.Struct("<II")

#: With the usual 64 kB, the two processes would wake each other a hundred times for one frame.
BUFFER_BYTES = 2**21


class Pipe:
    """Takes the standard input and output for itself. What a library prints goes to the log."""

    def __init__(self) -> None:
        self._input = os.fdopen(os.dup(0), "rb")
        self._output = os.fdopen(os.dup(1), "wb")
        self._sending = threading.Lock()
        self._unsent: deque[Sequence[bytes | memoryview]] = deque()
        _widen(1)

        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        os.dup2(2, 1)
        sys.stdout = sys.stderr
        self._write(GREETING)

    def receive(self) -> Message | None:
        """None once the engine has gone."""
        with suppress(OSError, struct.error, ValueError):
            length, _ = LENGTHS.unpack(self._input.read(LENGTHS.size))
            message: Message = json.loads(self._input.read(length))
            return message
        return None

    def send(self, message: Message, *arrays: memoryview) -> None:
        text = json.dumps(message, allow_nan=False).encode()
        lengths = LENGTHS.pack(len(text), sum(array.nbytes for array in arrays))
        self._write(lengths + text, *arrays)

    def _write(self, *parts: bytes | memoryview) -> None:
        """In the order asked. A lock alone would let frame after frame overtake Stop's answer."""
        self._unsent.append(parts)
        with self._sending:
            while self._unsent:
                # `receive` is what notices that the engine has gone.
                with suppress(OSError):
                    self._output.writelines(self._unsent.popleft())
                    self._output.flush()


def _widen(descriptor: int) -> None:
    """Node's pipes are sockets, except on Windows."""
    with suppress(OSError):
        end = socket.socket(fileno=descriptor)
        try:
            end.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, BUFFER_BYTES)
        finally:
            end.detach()


def silence_output() -> None:
    """With the engine gone, a library's printing would raise an error in the midst of a stop."""
    nowhere = os.open(os.devnull, os.O_WRONLY)
    os.dup2(nowhere, 1)
    os.dup2(nowhere, 2)

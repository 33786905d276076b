"""The pipe to the engine, in a process of its own, since it takes the standard output."""

import json
import subprocess
import sys
from pathlib import Path

from fiducial.bridge.pipe import GREETING, LENGTHS

#: The answer is asked for while the first frame is held up, since nobody reads until it says so.
SENDER = """
import os, sys, threading, time
from fiducial.bridge.pipe import Pipe

pipe = Pipe()
pixels = memoryview(bytes(2**23))
work = [
    lambda: [pipe.send({"frame": number}, pixels) for number in range(4)],
    lambda: pipe.send({"answer": "stopped"}),
]
for each in work:
    threading.Thread(target=each).start()
    time.sleep(0.3)
os.write(2, b"ready\\n")
"""


def messages_in(stream):
    assert stream.read(len(GREETING)) == GREETING
    while lengths := stream.read(LENGTHS.size):
        text, arrays = LENGTHS.unpack(lengths)
        yield json.loads(stream.read(text))
        assert len(stream.read(arrays)) == arrays


def test_an_answer_waits_for_no_frame_that_was_asked_for_after_it():
    with subprocess.Popen(
        [sys.executable, "-c", SENDER],
        cwd=Path(__file__).parents[2] / "resources" / "python",
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
    ) as sender:
        assert sender.stderr.readline() == b"ready\n"
        messages = list(messages_in(sender.stdout))

    frames = [{"frame": number} for number in range(4)]
    assert messages == [frames[0], {"answer": "stopped"}, *frames[1:]]

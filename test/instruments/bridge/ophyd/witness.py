"""The devices of the tests write down what is done to them, in a folder of the test's."""

import os
from pathlib import Path

FOLDER = Path(os.environ["WITNESS_FOLDER"])


def note(text):
    with (FOLDER / "notes.txt").open("a") as file:
        print(text, file=file)

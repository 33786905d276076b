"""How an act can end badly, and how the engine is told."""

import sys

from .pipe import Message


class InputError(Exception):
    """The lab file or a call is wrong. The message names the cause, and nothing was sent."""


class ContactLost(Exception):
    """A command was sent, and nobody knows how it ended. Any other error is a plain failure."""


class Stopped(Exception):
    """An act ended early, because it was told to."""


def failure_of(error: BaseException) -> Message:
    text = text_of(error)
    if isinstance(error, ContactLost):
        return {"kind": "lost", "text": text}

    # An adapter may have added where the import was.
    missing = error if isinstance(error, ModuleNotFoundError) else error.__cause__
    if isinstance(missing, ModuleNotFoundError) and missing.name:
        return {"kind": "missing", "text": text, "module": missing.name.partition(".")[0]}
    return {"kind": "input" if isinstance(error, InputError) else "failed", "text": text}


def check_named_module(name: str, error: BaseException) -> None:
    """A module that the lab file names may be mistyped, so nobody is told to install that name."""
    if isinstance(error, ModuleNotFoundError) and f"{name}.".startswith(f"{error.name}."):
        raise InputError(
            f"There is no module {error.name}. Check its spelling, put its file beside the lab "
            f"file, or install the package that has it for {sys.executable}."
        ) from None


def text_of(error: BaseException) -> str:
    """A library's error may mean nothing without its class, as a KeyError's does."""
    is_ours = isinstance(error, InputError | ContactLost | Stopped) or type(error) is RuntimeError
    return str(error) if is_ours else f"{type(error).__name__}: {error}".removesuffix(": ")

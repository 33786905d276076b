"""One object of the user's module, behind Bluesky's protocols.

Neither library is imported here: a lab may have only one, or devices of its own making.
"""

import asyncio
import inspect
import sys
from collections.abc import AsyncIterable, Iterable, Iterator, Mapping
from concurrent import futures
from functools import cached_property
from typing import Protocol, TypeAlias, cast

from .loop import event_loop

#: What `read` and `describe` give, by field.
Fields: TypeAlias = Mapping[str, Mapping[str, object]]
Ending: TypeAlias = "futures.Future[object]"

#: How long a server has to answer a reading.
ANSWER_S = 2.0

#: ophyd's `Kind.normal | Kind.config`.
SHOWN_KINDS = 0b011


class Status(Protocol):
    done: bool

    def add_callback(self, callback: object, /) -> None: ...
    def exception(self) -> BaseException | None: ...


def member(owner: object, path: str) -> object:
    """None where there is none. A disconnected device's properties raise all kinds of errors."""
    try:
        for name in path.split("."):
            owner = getattr(owner, name)
    except Exception:
        return None
    return owner


def is_device(value: object) -> bool:
    if isinstance(value, type) or not isinstance(member(value, "name"), str):
        return False
    return any(
        all(callable(member(type(value), method)) for method in methods)
        for methods in (("read", "describe"), ("connect", "children"), ("kickoff", "stop"))
    )


class Device:
    def __init__(self, source: object, path: tuple[str, ...], parent: "Device | None" = None):
        #: The user's own object.
        self.source = source
        self.path = path
        self.parent = parent
        #: As ophyd names a component, since a dot would end the name of a measure.
        self.name = "_".join(path)
        self._children: dict[str, Device] = {}
        self._classes = {
            f"{each.__module__.partition('.')[0]}.{each.__name__}" for each in type(source).__mro__
        }

    def __getitem__(self, path: str) -> object:
        return member(self.source, path)

    def is_a(self, *classes: str) -> bool:
        """Each is a package and a class in it, such as `ophyd.Signal`."""
        return not self._classes.isdisjoint(classes)

    def can(self, method: str) -> bool:
        return callable(self[method])

    def inherits(self, method: str, *classes: str) -> bool:
        """Whether the method is still that of one of these classes of ophyd's."""
        owner = str(self[f"{method}.__qualname__"]).partition(".")[0]
        return owner in classes and str(self[f"{method}.__module__"]).startswith("ophyd.")

    @cached_property
    def is_async(self) -> bool:
        methods = (self[name] for name in ("read", "describe", "set", "trigger", "stop"))
        functions = (inspect.unwrap(each) for each in methods if callable(each))
        return self.is_a("ophyd_async.Device") or any(map(inspect.iscoroutinefunction, functions))

    @cached_property
    def is_signal(self) -> bool:
        return self.is_a("ophyd.Signal", "ophyd_async.Signal")

    @cached_property
    def address(self) -> str:
        """Of a signal that a server holds, such as its PV. Empty for any other object."""
        if self.is_a("ophyd.DerivedSignal"):
            return Device(self["derived_from"], self.path).address
        if self.is_a("ophyd.EpicsSignalBase"):
            return str(self["pvname"])

        source = str(self["source"]) if self.is_a("ophyd_async.Signal") else ""
        return source if source.startswith(("ca://", "pva://", "tango://")) else ""

    @property
    def is_shown(self) -> bool:
        """ophyd's `omitted` marks a component that is not for users."""
        kind = self["kind"]
        return not isinstance(kind, int) or bool(kind & SHOWN_KINDS)

    def child(self, *paths: str) -> "Device | None":
        """The first of these parts that it has. One of ophyd's that is lazy is made."""
        for path in paths:
            name, _, rest = path.partition(".")
            child = self._child(name)
            if found := child.child(rest) if child and rest else child:
                return found
        return None

    def children(self) -> list["Device"]:
        """Those that exist. To ask for one of ophyd's lazy ones would connect it."""
        if self.is_a("ophyd_async.Device"):
            names = list(self._async_children())
        elif self.is_a("ophyd.Device"):
            made = cast(Mapping[str, object], self["_signals"])
            names = [name for name in cast(list[str], self["component_names"]) if name in made]
        else:
            names = []
        return [child for name in names if (child := self._child(name))]

    def walk(self) -> Iterator["Device"]:
        yield self
        for child in self.children():
            yield from child.walk()

    def lineage(self) -> list["Device"]:
        """From the outermost device that the lab file offers, down to this one."""
        return [*self.parent.lineage(), self] if self.parent else [self]

    def _child(self, name: str) -> "Device | None":
        if name not in self._children:
            source = self._async_children().get(name, self._component(name))
            if not is_device(source):
                return None
            self._children[name] = Device(source, (*self.path, name), self)
        return self._children[name]

    def _component(self, name: str) -> object:
        """ophyd would wait for a lazy one to connect, and for each dead one in turn."""
        if not self.is_a("ophyd.Device"):
            return self[name]
        with sys.modules["ophyd"].do_not_wait_for_lazy_connection(self.source):
            return self[name]

    def _async_children(self) -> dict[str, object]:
        children = self["children"]
        return dict(children()) if self.is_a("ophyd_async.Device") and callable(children) else {}

    def call(self, method: str, *args: object, **keywords: object) -> object:
        """For a method that gives an answer, at once or when awaited. It gathers a generator's."""
        if not self.is_async:
            answer = getattr(self.source, method)(*args, **keywords)
            if not inspect.iscoroutine(answer) and not inspect.isasyncgen(answer):
                return answer
            return asyncio.run_coroutine_threadsafe(_awaited(answer), event_loop()).result()

        is_remote = method in ("read", "describe") and self.address
        ending = self.start(method, *args, **keywords)
        try:
            return ending.result(ANSWER_S if is_remote else None)
        except futures.TimeoutError as error:
            ending.cancel()
            raise TimeoutError(str(error) or f"{self.address} does not answer.") from error

    def fields(self, method: str) -> Fields:
        return cast(Fields, self.call(method))

    def documents(self) -> list[tuple[str, Mapping[str, object]]]:
        """What it has to say of the files that it has written since it was last asked."""
        given = self.call("collect_asset_docs") if self.can("collect_asset_docs") else ()
        return list(cast(Iterable[tuple[str, Mapping[str, object]]], given))

    def start(self, method: str, *args: object, **keywords: object) -> Ending:
        """For a method that may give a Status, or a coroutine, or have done its work already."""
        function = getattr(self.source, method)
        if not self.is_async:
            return _ending_of(function(*args, **keywords))

        async def on_the_loop() -> object:
            return await _awaited(function(*args, **keywords))

        return asyncio.run_coroutine_threadsafe(on_the_loop(), event_loop())


async def _awaited(given: object) -> object:
    if inspect.isawaitable(given):
        return await given
    if isinstance(given, AsyncIterable):
        return [each async for each in given]
    return await asyncio.wrap_future(_ending_of(given)) if _is_status(given) else given


def _is_status(given: object) -> bool:
    return hasattr(given, "add_callback")


def _ending_of(given: object) -> Ending:
    if inspect.iscoroutine(given):
        return asyncio.run_coroutine_threadsafe(given, event_loop())

    ending: Ending = futures.Future()

    def end(status: Status) -> None:
        error = status.exception()
        if error is None and member(status, "success") is False:
            error = RuntimeError("It gave no reason.")

        if not ending.set_running_or_notify_cancel():
            return
        if error is None:
            ending.set_result(None)
        else:
            # ophyd lets a Status fail with a class of exception, too.
            ending.set_exception(error() if isinstance(error, type) else error)

    status = cast(Status, given)
    if not _is_status(given):
        ending.set_result(given)
    elif status.done:
        end(status)
    else:
        status.add_callback(end)
    return ending

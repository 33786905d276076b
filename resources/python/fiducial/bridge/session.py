"""Carries out the engine's requests, on threads that keep Stop and readings clear of any act."""

import threading
from collections.abc import Callable, Generator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import asdict
from functools import partial
from typing import TypeVar, cast

from .contract import Camera, Context, Image, Instrument, Operation, Value, View
from .encoding import Reply, describe, encode_count, encode_image, encode_reading, plain
from .failures import InputError, failure_of
from .pipe import Json, Message, Pipe
from .watchdog import Watchdog, let_go

Connect = Callable[[Mapping[str, Json], Context], Instrument]
Part = TypeVar("Part")

#: A console asks for every parameter at once, and a run's reading must not queue behind those.
MOST_THREADS = 256


class OpenStream:
    """A generator on a thread of its own, which takes the requests for frames in order."""

    def __init__(self, frames: Generator[Image, None, None]) -> None:
        self.frames = frames
        self.thread = ThreadPoolExecutor(1)


class Session:
    def __init__(self, pipe: Pipe, connect: Connect, request: Message) -> None:
        self._pipe = pipe
        self._reads = ThreadPoolExecutor(MOST_THREADS)
        self._acts = ThreadPoolExecutor(MOST_THREADS)
        self._operations: dict[Json, Operation] = {}
        self._streams: dict[Json, OpenStream] = {}
        self._watchdog = Watchdog()
        self._view: View | None = None

        context = Context(str(request["name"]), self._log, self._redescribe)
        self._instrument = connect(cast(Message, request["options"]), context)

    def description(self) -> Message:
        camera = self._instrument.camera
        self._view = camera.view() if camera else None
        return describe(self._instrument, self._view)

    def take(self, request: Message) -> None:
        """Never blocks. An act is listed here, so that a Stop which follows it can't miss it."""
        number, method = request.get("id"), request["method"]

        if method in ("read", "updatedAt", "entailed", "readCount", "offers"):
            self._reads.submit(self._answer, number, partial(self._read, request))
        elif method == "stop":
            self._cancel_all()
            threading.Thread(target=self._answer, args=(number, self._stop), daemon=True).start()
        elif method == "cancel":
            self._cancel(request["operation"])
        elif method == "unstage":
            _offered(self._instrument.unstage)()
        elif method == "entrust":
            self._watchdog = Watchdog.from_request(request)
        elif method in ("openStream", "nextFrame", "endStream"):
            self._take_for_stream(request)
        else:
            act = partial(self._act, request, self._begin(number))
            self._acts.submit(self._answer, number, act)

    def make_safe(self) -> None:
        """For when the engine has gone. An idle instrument that is owed nothing is left alone."""
        is_busy = bool(self._operations)
        self._cancel_all()
        self._watchdog.carry_out(self._instrument, is_busy)

    def close(self) -> None:
        self._cancel_all()
        endings = [each.thread.submit(each.frames.close) for each in list(self._streams.values())]
        let_go(self._instrument, endings)

    def _answer(self, number: Json, work: Callable[[], Reply]) -> None:
        try:
            result, arrays = work()
            self._pipe.send({"id": number, "result": result}, *arrays)
        except BaseException as error:  # Nothing may go unanswered.
            self._pipe.send({"id": number, "failure": failure_of(error)})

    def _read(self, request: Message) -> Reply:
        if request["method"] == "offers":
            return Reply([asdict(offer) for offer in self._instrument.offers()])
        if request["method"] == "readCount":
            return encode_count(_named(self._instrument.detectors, request).read())

        parameter = _named(self._instrument.parameters, request)
        if request["method"] == "updatedAt" and parameter.updated_at:
            return Reply(parameter.updated_at() * 1000)
        if request["method"] == "entailed":
            return Reply(plain(_offered(parameter.entailed)(cast(float, request["target"]))))
        return Reply(encode_reading(parameter.read()))

    def _act(self, request: Message, operation: Operation) -> Reply:
        try:
            operation.check()
            return self._carry_out(request, operation)
        finally:
            del self._operations[request["id"]]
            self._follow_view()

    def _carry_out(self, request: Message, operation: Operation) -> Reply:
        instrument, method = self._instrument, request["method"]

        if method == "acquire":
            return encode_image(self._camera.acquire(operation))
        if method == "run":
            tool = _named({tool.name: tool for tool in instrument.tools}, request)
            return Reply(plain(tool.run(cast(Message, request["input"]), operation)))

        if method == "write":
            write = _offered(_named(instrument.parameters, request).write)
            write(cast(Value, request["target"]), operation)
        elif method == "stage":
            _offered(_named(instrument.detectors, request).stage)(operation)
        elif method == "setCountTime":
            set_count_time = _offered(_named(instrument.detectors, request).set_count_time)
            set_count_time(cast(float, request["seconds"]), operation)
        else:
            _named(instrument.detectors, request).trigger(operation)
        return Reply()

    def _take_for_stream(self, request: Message) -> None:
        """A stream is known by the number of the request that opened it, which gets no answer."""
        if request["method"] == "openStream":
            operation = self._begin(request["id"])
            self._streams[request["id"]] = OpenStream(self._frames(request, operation))
            return

        stream = self._streams[request["stream"]]
        if request["method"] == "nextFrame":
            work = partial(_next_frame, stream)
        else:
            self._cancel(request["stream"])
            work = partial(self._end_stream, request["stream"])
        stream.thread.submit(self._answer, request["id"], work)

    def _frames(self, request: Message, operation: Operation) -> Generator[Image, None, None]:
        count, interval_ms = cast(int | None, request["count"]), request["intervalMs"]
        interval = None if interval_ms is None else cast(float, interval_ms) / 1000
        operation.check()
        yield from _offered(self._camera.stream)(count, interval, operation)

    def _end_stream(self, number: Json) -> Reply:
        stream = self._streams.pop(number)
        try:
            stream.frames.close()
            return Reply()
        finally:
            del self._operations[number]
            stream.thread.shutdown(wait=False)

    def _stop(self) -> Reply:
        _offered(self._instrument.stop)()
        return Reply()

    def _begin(self, number: Json) -> Operation:
        def progress(fraction: float) -> None:
            self._pipe.send({"id": number, "progress": plain(fraction) or 0})

        self._operations[number] = operation = Operation(progress=progress)
        return operation

    def _cancel(self, number: Json) -> None:
        if operation := self._operations.get(number):
            operation.stopped.set()

    def _cancel_all(self) -> None:
        for operation in list(self._operations.values()):
            operation.stopped.set()

    @property
    def _camera(self) -> Camera:
        return _offered(self._instrument.camera)

    def _follow_view(self) -> None:
        """A view that can't be had must not hide how the act itself ended."""
        camera = self._instrument.camera
        with suppress(Exception):
            if camera and camera.view() != self._view:
                self._pipe.send({"described": self.description()})

    def _redescribe(self, instrument: Instrument) -> None:
        self._instrument = instrument
        self._pipe.send({"described": self.description()})

    def _log(self, text: str) -> None:
        self._pipe.send({"log": text})


def _next_frame(stream: OpenStream) -> Reply:
    image = next(stream.frames, None)
    return Reply() if image is None else encode_image(image)


def _named(parts: Mapping[str, Part], request: Message) -> Part:
    name = str(request["name"])
    if name not in parts:
        raise InputError(f"It no longer has {name}.")
    return parts[name]


def _offered(part: Part | None) -> Part:
    if part is None:
        raise InputError("It can no longer do that.")
    return part

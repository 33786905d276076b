"""The event loop on which ophyd-async's devices live. It is Bluesky's, as those devices expect."""

import asyncio
import sys
import threading
from functools import cache


def event_loop() -> asyncio.AbstractEventLoop:
    """That of the user's RunEngine if their module has made one, and otherwise our own."""
    run_engine = sys.modules.get("bluesky.run_engine")
    theirs = run_engine.get_bluesky_event_loop() if run_engine else None
    return theirs or _own_loop()


@cache
def _own_loop() -> asyncio.AbstractEventLoop:
    loop = asyncio.new_event_loop()
    running = threading.Event()
    loop.call_soon(running.set)
    threading.Thread(target=loop.run_forever, name="ophyd-async", daemon=True).start()
    running.wait()
    return loop

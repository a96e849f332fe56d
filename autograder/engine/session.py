"""The grader's end of a conversation with one child, which it holds to the limits."""

import json
import pickle
import signal
import socket
import threading
import time
from collections.abc import Callable
from concurrent.futures import CancelledError
from contextlib import suppress
from typing import Any

import psutil

from autograder.engine.job import PROCESS_LIMIT, REPLY_LIMIT, Limits

LOOK_EVERY_SECONDS = 0.1


class Stopped(Exception):
    """The child is gone. The message says what its code did, as in "ran out of time"."""


class TimedOut(Stopped):
    pass


class Session:
    def __init__(
        self,
        connection: socket.socket,
        limits: Limits,
        processes: Callable[[], list[psutil.Process]],
        end: Callable[[], int | None],
        cancelled: threading.Event,
    ) -> None:
        """`end` kills the `processes`, and returns the child's exit status if it is known."""
        self._connection, self._limits, self._cancelled = connection, limits, cancelled
        self._processes, self._end = processes, end
        self._received = bytearray()
        self._is_open = True
        self.restart_clock()

    def restart_clock(self) -> None:
        self._started = self._looked = time.monotonic()
        self._processor_at_start: float | None = None

    def send(self, *request: Any) -> None:
        self._connection.settimeout(self._limits.clock_seconds)
        with suppress(OSError):  # `receive` will find out why
            self._connection.sendall(pickle.dumps(request))
        self._connection.settimeout(LOOK_EVERY_SECONDS)

    def receive(self) -> Any:
        searched = 0
        while (length := self._received.find(b"\n", searched)) < 0:
            if (searched := len(self._received)) > REPLY_LIMIT:
                raise Stopped("returned far too much")
            self._watch()
            try:
                chunk = self._connection.recv(1 << 18)
            except TimeoutError:
                continue
            except OSError:
                chunk = b""
            if not chunk:
                raise Stopped(_death(self.close()))
            self._received += chunk
        line = self._received[:length]
        del self._received[: length + 1]
        return json.loads(line)

    def close(self) -> int | None:
        if not self._is_open:
            return None
        self._is_open = False
        with self._connection:
            return self._end()

    def _watch(self) -> None:
        if self._cancelled.is_set():
            raise CancelledError
        if (now := time.monotonic()) - self._looked < LOOK_EVERY_SECONDS:
            return
        self._looked, limits = now, self._limits
        memory, processor, processes = 0, 0.0, self._processes()
        if len(processes) > PROCESS_LIMIT:
            raise Stopped(f"started more than {PROCESS_LIMIT} processes")
        for process in processes:
            with suppress(psutil.Error):
                memory += process.memory_info().rss
                processor += sum(process.cpu_times()[:4])
        if memory > limits.megabytes * 10**6:
            raise Stopped(f"used more than {limits.megabytes:,} MB of memory")
        if self._processor_at_start is None:
            self._processor_at_start = processor
        if processor - self._processor_at_start > limits.seconds:
            raise TimedOut(
                f"ran for more than {limits.seconds:g} seconds, perhaps in an endless loop"
            )
        if now - self._started > limits.clock_seconds:
            raise TimedOut(f"was still waiting after {limits.clock_seconds:g} seconds")


def _death(status: int | None) -> str:
    if status is None or status >= 0:
        return "ended the Python process"
    return f"crashed Python ({signal.strsignal(-status)})"

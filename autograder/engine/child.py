"""The process in which one student's code runs. It does as the grader asks, and replies in JSON."""

import builtins
import json
import os
import pickle
import random
import socket
import sys
from dataclasses import replace
from pathlib import Path
from typing import Any, NoReturn

import numpy as np

import seqlab
from autograder.engine import wire
from autograder.engine.job import Job
from autograder.engine.loading import Loaded, needed
from seqlab import mode
from seqlab.checks.examine import standing_in
from seqlab.statements import Interpreter, Statement, parse

SLOW_IMPORTS = (
    "IPython.core.inputtransformer2",
    "matplotlib.pyplot",
    "numpy.ma",
    "sacrebleu",
    "scipy.special",
    "scipy.stats",
    "torch",
    "torch._dynamo",
)
"""Once one student has needed one of these, the warm process imports it for the others."""
PROBLEM_LIMIT = 50


def variables(scratch: str, on_gpu: bool) -> dict[str, str]:
    return {
        mode.VARIABLE: "autograde",
        "MPLBACKEND": "agg",
        # With more threads, a library hangs after a fork.
        **dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1"),
        **dict.fromkeys(("HOME", "TMPDIR", "TEMP", "TMP"), scratch),
        **({} if on_gpu else {"CUDA_VISIBLE_DEVICES": ""}),
    }


def start_fresh(connection: socket.socket, job: Job, scratch: Path) -> NoReturn:
    """For a process that was not forked from a warm one."""
    os.environ.update(variables(str(scratch), job.on_gpu))
    os.chdir(scratch)
    serve(connection, job)


def serve(connection: socket.socket, job: Job) -> NoReturn:
    try:
        _silence()
        if hasattr(os, "register_at_fork"):  # or a fork of the student's would reply as well
            os.register_at_fork(after_in_child=lambda: os.close(connection.detach()))
        child, requests = _Child(connection, job), connection.makefile("rb")
        while True:
            action, *arguments = pickle.load(requests)
            reply = getattr(child, action)(*arguments)
            child.send(reply | {"imported": [m for m in SLOW_IMPORTS if m in sys.modules]})
    finally:
        os._exit(1)


def _silence() -> None:
    def no_input(prompt: object = "") -> str:
        raise EOFError("input() was called, and nobody is there to type")

    null = os.open(os.devnull, os.O_RDWR)
    for stream in (0, 1, 2):
        os.dup2(null, stream)
    sys.stdout = sys.stderr = os.fdopen(null, "w", encoding="utf-8", errors="replace")
    builtins.input = no_input


class _Child:
    def __init__(self, connection: socket.socket, job: Job) -> None:
        self.connection, self.job = connection, job
        self.interpreter = Interpreter()
        self.loaded = Loaded(self.interpreter, job.suites)

    def send(self, message: dict[str, Any]) -> None:
        self.connection.sendall(json.dumps(message).encode() + b"\n")

    def load(self, code: dict[int, str], sparing: bool, skip: set[int]) -> dict[str, Any]:
        """Run the cells: if `sparing`, only what the answers need, less the steps in `skip`."""
        statements, problems = parse({0: self.job.setup, **code})
        if sparing:
            statements = needed(statements, self.job.suites)
        steps = {id(statement): step for step, statement in enumerate(statements)}

        def may_run(statement: Statement) -> bool:
            if (step := steps[id(statement)]) not in skip:
                self.send({"step": step, "cell": statement.cell})
            return step not in skip

        sys.modules["__main__"] = self.interpreter.module
        seqlab.check = self.loaded.check
        # So that even an answer that draws random numbers gets the same marks every time.
        random.seed(0)
        np.random.seed(0)
        if torch := sys.modules.get("torch"):
            torch.default_generator.manual_seed(0)
        problems += self.loaded.run(statements, may_run)
        return {"defined": list(self.loaded.answers), "problems": problems[:PROBLEM_LIMIT]}

    def run(
        self, name: str, indices: list[int], stand_ins: bool, watch_calls: bool, device: str | None
    ) -> dict[str, Any]:
        suite, names = self.job.suites[name], self.loaded.names_for(name)
        cases = [suite.cases[index] for index in indices]
        if device:
            cases = [replace(c, arguments=c.arguments | {"device": device}) for c in cases]
        suite = replace(suite, cases=cases)
        if stand_ins:
            with standing_in(suite, names) as swapped:
                outcomes = suite.run(names[name], watch_calls=watch_calls)
        else:
            swapped, outcomes = [], suite.run(names[name], watch_calls=watch_calls)
        return {"outcomes": [wire.pack(outcome) for outcome in outcomes], "swapped": swapped}

    def try_device(self, device: str) -> dict[str, Any]:
        import torch

        return {"works": torch.ones(1, device=device).sum().shape == ()}

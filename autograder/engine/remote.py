"""One student's answers, run in a child that is replaced whenever it hangs or dies."""

import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

from autograder.engine import wire
from autograder.engine.child import PROBLEM_LIMIT, SLOW_IMPORTS
from autograder.engine.session import Session, Stopped, TimedOut
from autograder.engine.workers import Worker
from seqlab.checks.examine import judge
from seqlab.checks.outcome import Outcome
from seqlab.checks.suite import Suite
from seqlab.checks.verdict import Verdict
from seqlab.statements import Problem


class RemoteAnswers:
    """Implements `seqlab.checks.examine.Answers`."""

    def __init__(
        self,
        worker: Worker,
        suites: Mapping[str, Suite],
        code: dict[int, str],
        device: str | None = None,
    ) -> None:
        self.problems: list[Problem] = []
        """The errors in the notebook's cells."""
        self.stops: list[Problem] = []
        """The cells that hung or crashed."""
        self._worker, self._suites, self._code, self._device = worker, suites, code, device
        self._deadline = time.monotonic() + worker.job.limits.notebook_seconds
        self._session: Session | None = None
        self._defined: set[str] | None = None
        self._skip: set[int] = set()
        self._runs: dict[tuple[str, bool], tuple[Verdict, list[str]]] = {}
        self._passes: dict[str, bool] = {}

    def defines(self, name: str) -> bool:
        if self._defined is None:
            try:
                self._loaded()
            except Stopped:
                return True  # so that its verdict says why it was not run
        return name in (self._defined or ())

    def run(self, suite: Suite) -> Verdict:
        return self._verdict(suite, stand_ins=False)[0]

    def run_with_stand_ins(self, suite: Suite) -> tuple[Verdict, list[str]]:
        return self._verdict(suite, stand_ins=True)

    def passes_public_cases(self, name: str) -> bool:
        if name not in self._passes:
            suite = self._suites[name]
            public = replace(suite, cases=[case for case in suite.cases if not case.hidden])
            self._passes[name] = judge(public, self).passed
        return self._passes[name]

    def close(self) -> None:
        if self._session:
            session, self._session = self._session, None
            session.close()

    def _verdict(self, suite: Suite, stand_ins: bool) -> tuple[Verdict, list[str]]:
        """Each exercise runs once, on all of its cases. The public ones are the first."""
        key = suite.name, stand_ins
        if key not in self._runs:
            self._runs[key] = self._run(self._suites[suite.name], stand_ins)
        verdict, swapped = self._runs[key]
        return (verdict if suite is verdict.suite else verdict.on_first(suite)), swapped

    def _run(self, suite: Suite, stand_ins: bool, retry: bool = True) -> tuple[Verdict, list[str]]:
        options = stand_ins, self._calls_matter(suite, stand_ins), self._device
        swapped: list[str] = []

        def ask(cases: list[int]) -> list[Outcome]:
            session.send("run", suite.name, cases, *options)
            reply = self._noting_imports(session.receive())
            swapped[:] = reply["swapped"]
            return [wire.unpack(packed) for _, packed in zip(cases, reply["outcomes"], strict=True)]

        try:
            session = self._loaded()
            session.restart_clock()
            with self._talking():
                return public_then_hidden(suite, ask), swapped
        except Stopped as stop:
            if retry and not isinstance(stop, TimedOut):
                # An earlier exercise may have used up the memory, or damaged the process.
                return self._run(suite, stand_ins, retry=False)
            return Verdict(suite, [], stopped=str(stop)), []

    def _calls_matter(self, suite: Suite, stand_ins: bool) -> bool:
        """Watching them can double an answer's time. They show cheating, and inherited faults."""
        if suite.forbidden or any("stand_ins" in source for source in self._code.values()):
            return True
        return not stand_ins and not all(map(self.passes_public_cases, suite.builds_on))

    def _loaded(self) -> Session:
        """All the cells are tried once. After a stop, only what the answers need is run."""
        while True:
            self._check_deadline()
            if self._session:
                return self._session
            self._session = session = self._worker.session()
            sparing, step, cell = bool(self.stops), -1, 0
            try:
                with self._talking():
                    session.send("load", self._code, sparing, self._skip)
                    while "step" in (reply := session.receive()):
                        step, cell = int(reply["step"]), int(reply["cell"])
                        self._check_deadline()
                        if sparing:
                            session.restart_clock()
                    self._noting_imports(reply)
                    problems = reply["problems"][:PROBLEM_LIMIT]
                    self.problems = [Problem(int(n), wire.text(text)) for n, text in problems]
                    self._defined = self._suites.keys() & reply["defined"]
            except Stopped as stop:
                if sparing and (step < 0 or step in self._skip):  # skipping cannot help
                    self._deadline = 0
                if sparing:
                    self._skip.add(step)
                self.stops.append(Problem(cell, str(stop)))

    def _check_deadline(self) -> None:
        if time.monotonic() > self._deadline:
            why = f"took over {self._worker.job.limits.notebook_seconds:g} seconds in all"
            why = why if self._deadline else self.stops[-1].text
            raise TimedOut(f"was not run, because the notebook {why}")

    def _noting_imports(self, reply: Any) -> Any:
        self._worker.imports.update(name for name in SLOW_IMPORTS if name in reply["imported"])
        return reply

    @contextmanager
    def _talking(self) -> Iterator[None]:
        try:
            yield
        except Stopped:
            self.close()
            raise
        except wire.MALFORMED:
            self.close()
            raise Stopped("interfered with the grader") from None


def public_then_hidden(suite: Suite, ask: Callable[[list[int]], list[Outcome]]) -> Verdict:
    """A group that fails in public is lost, so that failure stands for its hidden cases too."""
    public = Verdict(suite, ask([i for i, case in enumerate(suite.cases) if not case.hidden]))
    lost = {suite.cases[index].group: public.outcomes[index] for index in public.wrong}
    hidden = {index: case.group for index, case in enumerate(suite.cases) if case.hidden}
    wanted = [index for index, group in hidden.items() if group not in lost]
    found = iter(ask(wanted) if wanted else ())
    return public.followed_by([lost.get(group) or next(found) for group in hidden.values()])

"""Grammars whose rules write a Korean and an English phrase at once."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from fractions import Fraction
from functools import cache
from typing import NamedTuple

import numpy as np

Words = tuple[str, ...]


class Pair(NamedTuple):
    korean: Words
    english: Words


class Rule(NamedTuple):
    """One way to write a phrase. A phrase that it names stands once on each side."""

    prob: Fraction
    korean: Words
    english: Words


Rules = Mapping[str, Sequence[Rule]]
"""The rules of each phrase. A symbol without rules is a word. No phrase contains itself."""


def draw(rules: Rules, phrase: str, rng: np.random.Generator) -> Pair:
    """A random expansion of `phrase`."""
    left = rng.random()
    for rule in rules[phrase]:
        left -= rule.prob.numerator / rule.prob.denominator  # a Fraction is slow to subtract
        if left < 0:
            break
    parts = {symbol: draw(rules, symbol, rng) for symbol in rule.korean if symbol in rules}
    if not parts:
        return Pair(rule.korean, rule.english)
    return Pair(
        _fill(rule.korean, {symbol: part.korean for symbol, part in parts.items()}),
        _fill(rule.english, {symbol: part.english for symbol, part in parts.items()}),
    )


def translate(rules: Rules, phrase: str, source: Words) -> dict[Words, Fraction]:
    """The joint probability of `source` with each English expansion of `phrase`."""

    @cache
    def parse(symbol: str, start: int) -> dict[tuple[int, Words], Fraction]:
        """For each way to read `symbol` from `start`: (where it ends, its English) -> prob."""
        if symbol not in rules:
            return {(start + 1, ()): Fraction(1)} if source[start : start + 1] == (symbol,) else {}
        readings: defaultdict[tuple[int, Words], Fraction] = defaultdict(Fraction)
        for rule in rules[symbol]:
            partial: list[tuple[int, Fraction, dict[str, Words]]] = [(start, rule.prob, {})]
            for child in rule.korean:
                partial = [
                    (end, prob * child_prob, parts | {child: english})
                    for position, prob, parts in partial
                    for (end, english), child_prob in parse(child, position).items()
                ]
            for end, prob, parts in partial:
                readings[end, _fill(rule.english, parts)] += prob
        return readings

    readings = parse(phrase, 0).items()
    return {english: prob for (end, english), prob in readings if end == len(source)}


def _fill(symbols: Words, parts: Mapping[str, Words]) -> Words:
    return tuple(word for symbol in symbols for word in parts.get(symbol, (symbol,)))

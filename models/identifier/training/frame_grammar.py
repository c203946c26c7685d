"""Compiles a grammar of sentence frames into an automaton.

`NAME = a | b` defines a name, and any other line is one or more frames, in the syntax of
`corpus.patterns`. An indented line goes on from the last.
"""

import re
from collections import defaultdict
from typing import NamedTuple

import numpy as np

from setphrase.core.errors import SetphraseError
from setphrase.corpus.morphology import Lemmas
from setphrase.corpus.patterns import Choice, Pattern, parse
from setphrase.models.identifier.frames import SentenceFrames


class _Part(NamedTuple):
    """Glushkov's construction: the positions at which a pattern can begin and end."""

    first: frozenset[int]
    last: frozenset[int]
    is_optional: bool


def _items(pattern: Pattern) -> Pattern:
    return [
        item for part in pattern for item in (part.split() if isinstance(part, str) else [part])
    ]


class _Compiler:
    def __init__(self, names: dict[str, Pattern], lemmas: Lemmas) -> None:
        self._names, self._lemmas = names, lemmas
        # For each position, the stems that it accepts and the positions that may come next.
        self.stems: list[set[str]] = []
        self.following: list[set[int]] = []

    def _choice(self, choice: Choice) -> _Part:
        parts, words = [], set()
        for option in choice.options:
            match _items(option):
                case [str(word)] if not word.isupper():
                    words.add(word)
                case _:
                    parts.append(self.sequence(option))
        if words:
            # One position for all the single words keeps the automaton small.
            parts.append(self._position(words))
        firsts, lasts, optional = zip(*parts, strict=True)
        return _Part(frozenset().union(*firsts), frozenset().union(*lasts), any(optional))

    def _position(self, words: set[str]) -> _Part:
        self.stems.append(set(self._lemmas.stems(words)))
        self.following.append(set())
        here = frozenset([len(self.stems) - 1])
        return _Part(here, here, False)

    def sequence(self, pattern: Pattern) -> _Part:
        whole = _Part(frozenset(), frozenset(), True)
        for item in _items(pattern):
            if isinstance(item, Choice):
                part = self._choice(item)
            elif not item.isupper():
                part = self._position({item})
            elif item in self._names:
                part = self.sequence(self._names[item])
            else:
                raise SetphraseError(f"The frames use a name {item} that isn't defined.")
            for position in whole.last:
                self.following[position] |= part.first
            whole = _Part(
                whole.first | part.first if whole.is_optional else whole.first,
                whole.last | part.last if part.is_optional else part.last,
                whole.is_optional and part.is_optional,
            )
        return whole


def compile_frames(grammar: str, lemmas: Lemmas) -> SentenceFrames:
    names, frames = {}, []
    for line in re.sub(r"\n[ \t]+", " ", re.sub("#.*", "", grammar)).splitlines():
        name, _, body = line.rpartition("=")
        pattern = parse(f"({body})" if "|" in parse(body) else body)
        if name:
            names[name.strip()] = pattern
        elif body.strip():
            frames.append(pattern)
    compiler = _Compiler(names, lemmas)
    parts = list(map(compiler.sequence, frames))
    finals = {position for part in parts for position in part.last}

    positions_of = defaultdict(set)
    for position, stems in enumerate(compiler.stems):
        for stem in sorted(stems):
            positions_of[stem].add(position)
    classes: dict[frozenset[int], int] = {frozenset(): 0}
    symbols = {s: classes.setdefault(frozenset(at), len(classes)) for s, at in positions_of.items()}

    # Subset construction. A state is the positions that may come next, and whether it is final.
    start = frozenset(position for part in parts for position in part.first)
    states: list[tuple[frozenset[int], bool]] = [(frozenset(), False), (start, False)]
    numbers = {state: number for number, state in enumerate(states)}
    reached: dict[frozenset[int], int] = {}
    rows = []
    for expected, _ in states:
        row = []
        for accepting in classes:
            taken = expected & accepting
            if taken not in reached:
                onward = frozenset().union(*(compiler.following[at] for at in taken))
                state = onward, not finals.isdisjoint(taken)
                reached[taken] = numbers.setdefault(state, len(states))
                if reached[taken] == len(states):
                    states.append(state)
            row.append(reached[taken])
        rows.append(row)
    table = np.array(rows, np.min_scalar_type(max(len(states), 256)))
    return SentenceFrames(symbols, table, np.array([is_final for _, is_final in states]))

"""Compiles a grammar of sentence frames into an automaton.

`NAME = ...` defines a slot, and any other line is a frame; an indented line goes on from the last.
`|` parts alternatives, parentheses group, and `?` makes what it follows optional.
"""

import re
from collections import defaultdict
from typing import NamedTuple

import numpy as np

from setphrase.core.errors import SetphraseError
from setphrase.corpus.morphology import Lemmas
from setphrase.models.identifier.frames import Frames


class _Part(NamedTuple):
    """Glushkov's construction: the positions at which a pattern can begin and end."""

    first: frozenset[int]
    last: frozenset[int]
    is_optional: bool


class _Compiler:
    def __init__(self, slots: dict[str, list[str]], lemmas: Lemmas) -> None:
        self._slots, self._lemmas = slots, lemmas
        # For each position, the stems that it accepts and the positions that may come next.
        self.stems: list[set[str]] = []
        self.following: list[set[int]] = []

    def alternatives(self, tokens: list[str]) -> _Part:
        """Consumes tokens, which are in reverse order, up to a closing parenthesis."""
        parts, words = [], set()
        while True:
            is_lone_word = len(tokens) == 1 or tokens[-2] in "|)"
            if is_lone_word and not tokens[-1].isupper():
                words.add(tokens.pop())
            else:
                parts.append(self._sequence(tokens))
            if not tokens or tokens.pop() == ")":
                break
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

    def _sequence(self, tokens: list[str]) -> _Part:
        whole = _Part(frozenset(), frozenset(), True)
        while tokens and tokens[-1] not in "|)":
            token = tokens.pop()
            if token == "(":
                part = self.alternatives(tokens)
            elif not token.isupper():
                part = self._position({token})
            elif token in self._slots:
                part = self.alternatives(self._slots[token][::-1])
            else:
                raise SetphraseError(f"The frames use a slot {token} that isn't defined.")
            is_optional = part.is_optional
            if tokens and tokens[-1] == "?":
                is_optional = bool(tokens.pop())
            for position in whole.last:
                self.following[position] |= part.first
            whole = _Part(
                whole.first | part.first if whole.is_optional else whole.first,
                whole.last | part.last if is_optional else part.last,
                whole.is_optional and is_optional,
            )
        return whole


def compile_frames(grammar: str, lemmas: Lemmas) -> Frames:
    slots, frames = {}, []
    for line in re.sub(r"\n[ \t]+", " ", re.sub("#.*", "", grammar)).splitlines():
        tokens = re.findall(r"[()|?]|[^\s()|?]+", line)
        if tokens[1:2] == ["="]:
            slots[tokens[0]] = tokens[2:]
        elif tokens:
            frames.append(tokens)
    compiler = _Compiler(slots, lemmas)
    parts = [compiler.alternatives(tokens[::-1]) for tokens in frames]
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
    return Frames(symbols, table, np.array([is_final for _, is_final in states]))

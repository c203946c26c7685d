"""Compiles a grammar of sentence frames into an automaton.

`NAME = a | b` defines a name, and any other line is one or more frames, in the syntax of
`corpus.patterns`. An indented line goes on from the last.
"""

import re
from collections import defaultdict

import numpy as np

from setphrase.core.errors import SetphraseError
from setphrase.corpus.automata import Fragment, PositionAutomaton, either
from setphrase.corpus.morphology import Lemmas
from setphrase.corpus.patterns import Choice, Pattern, parse
from setphrase.models.identifier.frames import SentenceFrames


def _items(pattern: Pattern) -> Pattern:
    return [
        item for part in pattern for item in (part.split() if isinstance(part, str) else [part])
    ]


class _Compiler(PositionAutomaton[list[str]]):
    """A position accepts some stems."""

    def __init__(self, names: dict[str, Pattern], lemmas: Lemmas) -> None:
        super().__init__()
        self._names, self._lemmas = names, lemmas

    def _choice(self, choice: Choice) -> Fragment:
        parts, words = [], set()
        for option in choice.options:
            match _items(option):
                case [str(word)] if not word.isupper():
                    words.add(word)
                case _:
                    parts.append(self.add(option))
        if words:
            # One position for all the single words keeps the automaton small.
            parts.append(self.position(self._lemmas.stems(words)))
        return either(parts)

    def _item(self, item: str | Choice) -> Fragment:
        if isinstance(item, Choice):
            return self._choice(item)
        if not item.isupper():
            return self.position(self._lemmas.stems([item]))
        if item not in self._names:
            raise SetphraseError(f"The frames use a name {item} that isn't defined.")
        return self.add(self._names[item])

    def add(self, pattern: Pattern) -> Fragment:
        return self.sequence(map(self._item, _items(pattern)))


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
    parts = list(map(compiler.add, frames))
    finals = {position for part in parts for position in part.last}

    positions_of = defaultdict(set)
    for position, stems in enumerate(compiler.symbols):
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

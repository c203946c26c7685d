"""Glushkov's construction (1961): a regular expression as an automaton with a state a symbol."""

from collections.abc import Iterable
from typing import Generic, NamedTuple, TypeVar

Symbol = TypeVar("Symbol")


class Fragment(NamedTuple):
    """The positions at which part of an expression can begin and end."""

    first: frozenset[int] = frozenset()
    last: frozenset[int] = frozenset()
    is_optional: bool = True


def either(options: Iterable[Fragment]) -> Fragment:
    firsts, lasts, optional = zip(*options, strict=True)
    return Fragment(frozenset().union(*firsts), frozenset().union(*lasts), any(optional))


class PositionAutomaton(Generic[Symbol]):
    def __init__(self) -> None:
        # For each position, what it accepts and the positions that may come next.
        self.symbols: list[Symbol] = []
        self.following: list[set[int]] = []

    def position(self, symbol: Symbol) -> Fragment:
        here = frozenset([len(self.symbols)])
        self.symbols.append(symbol)
        self.following.append(set())
        return Fragment(here, here, False)

    def link(self, before: Fragment, after: Fragment) -> None:
        for position in before.last:
            self.following[position] |= after.first

    def sequence(self, parts: Iterable[Fragment]) -> Fragment:
        whole = Fragment()
        for part in parts:
            self.link(whole, part)
            whole = Fragment(
                whole.first | part.first if whole.is_optional else whole.first,
                whole.last | part.last if part.is_optional else part.last,
                whole.is_optional and part.is_optional,
            )
        return whole

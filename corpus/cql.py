"""Parses the Corpus Query Language of CWB and Sketch Engine into an automaton over tokens."""

import re
from functools import cache
from typing import Any, NamedTuple

import pyarrow as pa
import pyarrow.compute as pc
from lark import Lark, Token, Tree, UnexpectedInput

from setphrase.core.errors import SetphraseError
from setphrase.corpus.automata import Fragment, PositionAutomaton, either
from setphrase.corpus.patterns import check_query_size
from setphrase.corpus.tokens.spelling import unify_lookalikes

# Of a query, with its repetitions written out; and of its brackets, conditions and operators.
MAX_POSITIONS, MAX_PARTS = 64, 200
SPAN_ATTRIBUTES = ("kind", "phrase", "function")
_COLUMNS = {
    **dict.fromkeys(["word", "lc"], "word"),
    **dict.fromkeys(["lemma", "lemma_lc"], "lemma"),
    **dict.fromkeys(["pos", "upos"], "pos"),
    **dict.fromkeys(["tag", "xpos"], "tag"),
    **dict.fromkeys(["relation", "deprel"], "relation"),
    **{name: name for name in SPAN_ATTRIBUTES},
}
_GRAMMAR = r"""
    query: [OPENS] choice [CLOSES] _WITHIN? ";"?
    ?choice: sequence ("|" sequence)*
    ?sequence: repeat+
    ?repeat: item REPEAT?
    ?item: "[" [any] "]" -> token | STRING [FLAGS] -> word | "(" choice ")"
    ?any: all ("|" all)*
    ?all: test ("&" test)*
    ?test: NAME OPERATOR STRING [FLAGS] -> comparison | "!" test -> not | "(" any ")"
    OPENS: "<s>"
    CLOSES: "</s>"
    _WITHIN: /within\s+(<s\s*\/>|s\b)/
    REPEAT: /[?*+]|\{\s*(\d{1,9}\s*(,\s*\d{0,9})?|,\s*\d{1,9})\s*\}/
    NAME: /\w+/
    OPERATOR: /!?==?/
    STRING: /"(\\.|[^"\\])*"|'(\\.|[^'\\])*'|“[^”]*”/
    FLAGS: /%[cl]+/
    %ignore /\s+/
"""


class Comparison(NamedTuple):
    column: str
    # For RE2, which takes linear time whatever the pattern.
    pattern: str


class Logic(NamedTuple):
    """`all`, `any` or `not`. All of nothing is true of every token."""

    operator: str
    operands: tuple["Comparison | Logic", ...]


Condition = Comparison | Logic


class Query(NamedTuple):
    automaton: PositionAutomaton[Condition]
    whole: Fragment
    # Every match has a token that meets each of these.
    required: list[Condition]
    comparisons: set[Comparison]
    opens_sentence: bool
    closes_sentence: bool


@cache
def _parser() -> Lark:
    return Lark(_GRAMMAR, start="query", parser="lalr")


def parse_cql(text: str) -> Query:
    check_query_size(text)
    try:
        tree = _parser().parse(text)
    except UnexpectedInput as error:
        is_cut_short = getattr(getattr(error, "token", None), "type", "") == "$END"
        if is_cut_short:
            raise _error(text, len(text), "The query ends too soon.") from error
        advice = 'This is not CQL such as [lemma="take"] []{0,3} [pos="NOUN"].'
        raise _error(text, error.pos_in_stream or 0, advice) from error
    if sum(1 for _ in tree.iter_subtrees()) > MAX_PARTS:
        raise SetphraseError(f"The query is over the limit of {MAX_PARTS} parts.")
    children: list[Any] = tree.children
    opens, body, closes = children
    compiler = _Compiler(text)
    if (whole := compiler.fragment(body)).is_optional:
        raise SetphraseError("Every part of the query is optional. It must match some token.")
    items: Any = body.children if body.data == "sequence" else [body]
    required = [compiler.condition(item) for item in items if item.data in ("token", "word")]
    return Query(compiler, whole, required, compiler.comparisons, bool(opens), bool(closes))


def _error(text: str, place: int, message: str) -> SetphraseError:
    start = max(0, place - 60)
    shown = re.sub(r"\s", " ", text[start : place + 20])
    return SetphraseError(f"{message}\n  {shown}\n  {' ' * (place - start)}^")


class _Compiler(PositionAutomaton[Condition]):
    def __init__(self, text: str) -> None:
        super().__init__()
        self._text = text
        self.comparisons: set[Comparison] = set()

    def _fail(self, token: Token, message: str) -> SetphraseError:
        return _error(self._text, token.start_pos or 0, message)

    def fragment(self, node: Any) -> Fragment:
        if node.data == "choice":
            return either(map(self.fragment, node.children))
        if node.data == "sequence":
            return self.sequence(map(self.fragment, node.children))
        if node.data == "repeat":
            return self._repeated(*node.children)
        if len(self.symbols) == MAX_POSITIONS:
            raise SetphraseError(
                f"With its repetitions written out, the query is over the limit of "
                f"{MAX_POSITIONS} tokens. For a gap of any length, write []*."
            )
        return self.position(self.condition(node))

    def _repeated(self, node: Tree[Token], sign: Token) -> Fragment:
        bounds = {"?": "0,1", "*": "0,", "+": "1,"}.get(sign, re.sub(r"[\s{}]", "", sign))
        low, high = bounds.split(",")[0], bounds.split(",")[-1]
        least = int(low or 0)
        if high and int(high) < max(1, least):
            raise self._fail(sign, "The second number must be at least 1, and at least the first.")
        copies = [self.fragment(node) for _ in range(int(high or max(1, least)))]
        if not high:
            self.link(copies[-1], copies[-1])
        # Nested, as in (a (a)?)?, so that few positions are live at once.
        rest = Fragment()
        for copy in reversed(copies[least:]):
            rest = self.sequence([copy, rest])._replace(is_optional=True)
        return self.sequence([*copies[:least], rest])

    def condition(self, node: Any) -> Condition:
        if node.data == "word":
            return self._comparison(Token("NAME", "word"), "=", *node.children)
        if node.data == "comparison":
            return self._comparison(*node.children)
        operands = tuple(self.condition(child) for child in node.children if child)
        return Logic("all" if node.data == "token" else str(node.data), operands)

    def _comparison(self, name: Token, operator: str, value: Token, flags: str | None) -> Condition:
        if name.lower() not in _COLUMNS:
            raise self._fail(
                name, f"There is no such attribute. Choose from: {', '.join(_COLUMNS)}."
            )
        column, pattern = _COLUMNS[name.lower()], unify_lookalikes(value[1:-1])
        # Tags are often typed in the other case, and no two differ only in that.
        ignores_case = (
            "c" in (flags or "") or name.endswith("lc") or column in ("pos", "tag", "relation")
        )
        if "==" in operator or "l" in (flags or ""):
            pattern = re.escape(re.sub(r"\\(.)", r"\1", pattern))
        comparison = Comparison(column, f"{'(?i)' * ignores_case}^(?:{pattern})$")
        try:
            for tried in (pattern, comparison.pattern):
                pc.match_substring_regex(pa.array([""]), tried)
        except pa.ArrowInvalid as error:
            advice = "Write == to match the characters themselves."
            raise self._fail(value, f"{str(error)[:100]}. {advice}") from error
        self.comparisons.add(comparison)
        return Logic("not", (comparison,)) if "!" in operator else comparison

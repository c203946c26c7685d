"""Sentences with their expressions marked, from cupt, CoNLL-U-Lex, DiMSUM and CoNLL-U files."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

from setphrase.core.arrays import Floats
from setphrase.core.errors import SetphraseError, UnreadableFileError
from setphrase.core.paths import Location
from setphrase.corpus.conll import ConllSentence, Row, in_standard_columns, parse_conll
from setphrase.corpus.kinds import KINDS, VERBAL_KINDS
from setphrase.corpus.reading.decoding import read_lines

_VERBAL_CATEGORIES = {
    "VID": "verbal-idiom",
    "MVC": "verbal-idiom",
    "IRV": "verbal-idiom",
    "LS": "verbal-idiom",
    "VPC": "phrasal-verb",
    "IVPC": "phrasal-verb",
    "LVC": "light-verb",
    "IAV": "prepositional-verb",
}
_DIMSUM_TAGS = frozenset("OBIobi")

# Which expressions a file marks. Outside that, an unmarked word says nothing.
Coverage = Literal["all", "verbal", "none"]


class Expression(NamedTuple):
    members: tuple[int, ...]
    kind: str | None

    @property
    def has_gap(self) -> bool:
        return self.members[-1] - self.members[0] >= len(self.members)


class Judgement(NamedTuple):
    """Whether some words are an expression here, and not literal or together by chance."""

    members: tuple[int, ...]
    probability: float
    # The citation form that was in question, if only one was.
    phrase: str | None = None


@dataclass(frozen=True)
class AnnotatedSentence:
    words: list[str]
    expressions: list[Expression]
    coverage: Coverage = "all"
    lemmas: list[str] | None = None
    tags: list[str] | None = None
    # Zero-based; the root is its own head.
    heads: list[int] | None = None
    relations: list[str] | None = None
    # A larger model's tag and kind scores, (words, scores), if that is where the marks came from.
    teacher_scores: Floats | None = None
    judgements: Sequence[Judgement] = ()
    # How many times an epoch shows it, on average.
    weight: float = 1


def read_annotated(path: Location) -> list[AnnotatedSentence]:
    """Read a file, whose format is known by its columns."""
    try:
        blocks = list(in_standard_columns(parse_conll(read_lines(path))))
    except UnreadableFileError as error:
        raise SetphraseError(f"{path} {error}.") from error
    if not blocks:
        raise SetphraseError(f"{path} has no sentences.")
    first = blocks[0].rows[0]
    parse = _parser_for(first)
    sentences = []
    for block in blocks:
        try:
            if block.first_bad_line() is not None:
                raise ValueError("a line lacks its ID or FORM")
            sentences.append(parse(block))
        except (IndexError, ValueError) as error:
            cause = "a line has too few columns" if isinstance(error, IndexError) else error
            raise SetphraseError(
                f"{path}:{block.first_bad_line() or block.line}: {cause}. "
                "Expected cupt, CoNLL-U-Lex, DiMSUM or CoNLL-U, with tabs between columns."
            ) from error
    kinds = {expression.kind for sentence in sentences for expression in sentence.expressions}
    if parse is _from_cupt and kinds and kinds <= set(VERBAL_KINDS):
        return [
            replace(sentence, coverage="verbal") if sentence.coverage == "all" else sentence
            for sentence in sentences
        ]
    return sentences


def _parser_for(row: Row) -> Callable[[ConllSentence], AnnotatedSentence]:
    if len(row) >= 16:
        return _from_conllulex
    if len(row) == 11:
        return _from_cupt
    if 6 <= len(row) <= 9 and row[4][:1] in _DIMSUM_TAGS:
        return _from_dimsum
    return _from_conllu


def _column(rows: list[Row], index: int) -> list[str] | None:
    values = [row[index] for row in rows]
    return None if set(values) <= {"_", ""} else values


def _from_conllu(block: ConllSentence) -> AnnotatedSentence:
    rows = block.words
    heads = None
    if all(row[6].isdigit() and int(row[6]) <= len(rows) for row in rows):
        heads = [int(row[6]) - 1 if row[6] != "0" else index for index, row in enumerate(rows)]
    words = [row[1] for row in rows]
    relations = _column(rows, 7) if heads and all(len(row) > 7 for row in rows) else None
    return AnnotatedSentence(
        words, [], "none", _column(rows, 2), _column(rows, 3), heads, relations
    )


def _kind_of(category: str) -> str:
    if category.lower() in KINDS:
        return category.lower()
    # PARSEME-FR wraps its categories: "_|MWE-LVC.full|_", or "PROPN|NE-PERS.final|_" for a name.
    if "|NE-" in category:
        return "name"
    category = category.upper().rpartition("|MWE-")[2].partition("|")[0]
    return _VERBAL_CATEGORIES.get(category.removeprefix("V.").split(".")[0], "fixed")


def _expressions(groups: dict[str, list[int]], kinds: dict[str, str]) -> list[Expression]:
    # One-word expressions, such as German "aufgeben", are not multiword.
    return [
        Expression(tuple(members), kinds.get(name))
        for name, members in groups.items()
        if len(members) > 1
    ]


def _from_cupt(block: ConllSentence) -> AnnotatedSentence:
    codes = [row[10].strip() for row in block.words]
    if set(codes) == {"_"}:
        return _from_conllu(block)
    groups, kinds = defaultdict(list), {}
    for index, code in enumerate(codes):
        for entry in code.split(";") if code not in ("*", "_", "") else ():
            name, _, category = entry.partition(":")
            if not name.isdigit():
                raise ValueError(f"{code!r} is not an expression code such as 1:VID")
            groups[name].append(index)
            if category:
                kinds[name] = "" if category == "NotMWE" else _kind_of(category)
    # PARSEME marks as NotMWE what only looks like an expression.
    for name in [name for name, kind in kinds.items() if not kind]:
        del groups[name]
    return replace(_from_conllu(block), expressions=_expressions(groups, kinds), coverage="all")


def _from_conllulex(block: ConllSentence) -> AnnotatedSentence:
    rows = block.words
    groups: dict[str, list[int]] = defaultdict(list)
    for index, row in enumerate(rows):
        for strength, code in (("strong", row[10]), ("weak", row[15])):
            if code != "_":
                groups[strength + code.partition(":")[0]].append(index)
    kinds = {}
    for name, members in groups.items():
        category = rows[members[0]][11]
        if name.startswith("weak"):
            kinds[name] = "collocation"
        elif category == "N":
            is_proper = any(rows[index][3] == "PROPN" for index in members)
            kinds[name] = "name" if is_proper else "compound"
        else:
            kinds[name] = _kind_of(category)
    return replace(_from_conllu(block), expressions=_expressions(groups, kinds), coverage="all")


def _from_dimsum(block: ConllSentence) -> AnnotatedSentence:
    rows = block.words
    first_member: dict[int, int] = {}
    groups = defaultdict(list)
    for index, row in enumerate(rows):
        previous = int(row[5] or 0) - 1
        if previous >= index:
            raise ValueError(f"word {index + 1} continues a word that doesn't precede it")
        first_member[index] = first_member[previous] if previous >= 0 else index
        groups[str(first_member[index])].append(index)
    words = [row[1] for row in rows]
    expressions = _expressions(groups, {})
    return AnnotatedSentence(words, expressions, "all", _column(rows, 2), _column(rows, 3))

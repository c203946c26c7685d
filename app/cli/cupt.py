"""Labelled documents in PARSEME's cupt format."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise

from setphrase.corpus.annotation import DEPREL, EMPTY, HEAD, LEMMA, UPOS, Annotation
from setphrase.corpus.conll import ConllSentence, Row, parse_conll
from setphrase.models.identifier.tagger import Labelled


def cupt_of(batch: Labelled, annotation: Annotation) -> Iterator[str]:
    tokens, (lemmas, tags, heads, relations, _) = batch.tokens, annotation
    cells = list(
        zip(lemmas.strings(), tags.strings(), heads.tolist(), relations.strings(), strict=True)
    )
    offsets = tokens.sentence_offsets.tolist()
    for index, (document, marks) in enumerate(zip(batch.documents, batch.marks, strict=True)):
        bounds = offsets[tokens.document_offsets[index] : tokens.document_offsets[index + 1] + 1]
        sentences = (
            parse_conll(document.conll.split("\n"))
            if document.conll and document.is_conll
            else _plain(batch, index, bounds)
        )
        beginning = defaultdict(list)
        for mark in marks:
            beginning[mark.members[0]].append(mark)
        name = "_".join((document.id or "text").split())
        pairs = zip(sentences, pairwise(bounds), strict=True)
        for place, (sentence, (start, end)) in enumerate(pairs, 1):
            for row in sentence.rows:
                row[:] = [*(row + ["_"] * 10)[:10], ""]
            words = [rows for _, rows in sentence.tokens()]
            _fill(words, cells[start:end])
            own = [mark for token in range(start, end) for mark in beginning.get(token, ())]
            for number, mark in enumerate(own, 1):
                for at, row in enumerate(row for m in mark.members for row in words[m - start]):
                    row[10] += f";{number}" if at else f";{number}:{mark.span['kind']}"
            for row in sentence.rows:
                row[10] = row[10][1:] or "*"
            # PARSEME's validator wants both.
            if sentence.comment("source_sent_id") is None:
                own_id = "_".join((sentence.comment("sent_id") or f"{name}-{place}").split())
                sentence.comments.append(f"# source_sent_id = . . {own_id}")
            if sentence.comment("text") is None:
                text = document.text[tokens.starts[start] : tokens.ends[end - 1]]
                sentence.comments.append(f"# text = {' '.join(text.split())}")
            yield str(sentence)


def _fill(words: list[list[Row]], cells: list[tuple[str, str, int, str]]) -> None:
    """The cells that the input leaves empty. A multiword token's first word stands for it."""
    ids = ["0", *(rows[0][0] for rows in words)]
    for (first, *others), (lemma, tag, head, relation) in zip(words, cells, strict=True):
        rows = [(first, (lemma, tag, ids[head] if head >= 0 else EMPTY, relation))]
        rows += [(row, (row[1], "X", first[0], "dep")) for row in others]
        for row, values in rows:
            for column, value in zip((LEMMA, UPOS, HEAD, DEPREL), values, strict=True):
                row[column] = value if row[column] == EMPTY else row[column]


def _as_written(text: str, form: str) -> str:
    """A word that was divided at a line's end can't be."""
    return text if text.split() == [text] else form


def _plain(batch: Labelled, index: int, bounds: list[int]) -> Iterator[ConllSentence]:
    document, tokens = batch.documents[index], batch.tokens
    name = " ".join((document.id or "text").split())
    for number, (first, last) in enumerate(pairwise(bounds), 1):
        starts, ends = tokens.starts[first:last].tolist(), tokens.ends[first:last].tolist()
        comments = [f"# newdoc id = {name}"] if number == 1 else []
        rows = [
            [
                str(at),
                _as_written(
                    document.text[start:end], tokens.forms[tokens.form_ids[first + at - 1]]
                ),
                *"_______",
                "SpaceAfter=No" * (end == after) or "_",
            ]
            for at, (start, end, after) in enumerate(
                zip(starts, ends, [*starts[1:], -1], strict=True), 1
            )
        ]
        yield ConllSentence(0, comments, rows)

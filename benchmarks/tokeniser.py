"""Token and sentence F1 on a treebank's raw text: python benchmarks/tokeniser.py FILE.conllu"""

import sys
from pathlib import Path

from setphrase.corpus.conll import parse_conll
from setphrase.corpus.tokens.tokeniser import tokenise_texts

Spans = set[tuple[int, int]]


def gold_of(path: Path, paragraph_break: str) -> list[tuple[str, Spans, Spans]]:
    """Each document's text, tokens and sentences."""
    documents = []
    for sentence in parse_conll(path.read_text().splitlines()):
        if sentence.comment("newdoc id") is not None or not documents:
            documents.append(("", set(), set()))
        text, tokens, sentences = documents[-1]
        if text:
            text += paragraph_break if sentence.comment("newpar id") is not None else " "
        line, starts = sentence.text_and_starts()
        for start, row in zip(starts, sentence.words, strict=True):
            tokens.add((len(text) + start, len(text) + start + len(row[1])))
        sentences.add((len(text), len(text) + len(line)))
        documents[-1] = (text + line, tokens, sentences)
    return documents


def main(path: Path) -> None:
    for name, paragraph_break in (("with paragraph breaks", "\n\n"), ("without", " ")):
        totals = {"token": [0, 0], "sentence": [0, 0]}
        for text, gold_tokens, gold_sentences in gold_of(path, paragraph_break):
            found = tokenise_texts([text], "en")
            bounds = found.sentence_offsets
            tokens = set(zip(found.starts, found.ends, strict=True))
            sentences = set(zip(found.starts[bounds[:-1]], found.ends[bounds[1:] - 1], strict=True))
            for unit, ours, gold in (
                ("token", tokens, gold_tokens),
                ("sentence", sentences, gold_sentences),
            ):
                totals[unit][0] += 2 * len(ours & gold)
                totals[unit][1] += len(ours) + len(gold)
        print(name, *(f"{unit} F1 {100 * a / b:.2f}" for unit, (a, b) in totals.items()), sep=", ")


if __name__ == "__main__":
    main(Path(sys.argv[1]))

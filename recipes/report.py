"""Prints the model card's figures: python recipes/report.py DATA CORPORA [MODEL]"""

import re
import sys
from collections import defaultdict
from pathlib import Path

import numpy as np
from magpie import masked_stretches, read_rows
from public_data import PublicData

import setphrase
from setphrase.corpus.syntax import POS_TAGS, RELATIONS
from setphrase.corpus.tokens.batch import Tokens
from setphrase.models.identifier.evaluation import evaluate


def covers(span: dict, stretches: list[tuple[int, int]]) -> bool:
    return all(span["start"] <= start and end <= span["end"] for start, end in stretches)


def idioms(labeller: setphrase.Labeller, path: Path) -> str:
    """A use is marked if one span, not a bundle, reaches from its first word to its last."""
    rows = [row for row in read_rows(path) if masked_stretches(row)]
    marked = {"figurative": defaultdict(list), "literal": defaultdict(list)}
    for row, record in zip(rows, labeller.label_many(r["sentence"] for r in rows), strict=True):
        spans = [span for span in record["spans"] if span["kind"] != "bundle"]
        marked[row["usage"]][row["idiom"]].append(
            any(covers(s, masked_stretches(row)) for s in spans)
        )
    found = np.mean([np.mean(own) for own in marked["figurative"].values()])
    literal = np.mean(np.concatenate(list(marked["literal"].values())))
    return f"figurative uses {found:.1%}, as a mean over idioms; literal uses {literal:.1%}"


def everyday(labeller: setphrase.Labeller) -> str:
    """Each line has one expression's words in braces, or none if it is plainly literal."""
    found, false = [], []
    for line in (Path(__file__).with_name("labels") / "everyday.txt").read_text().splitlines():
        parts = enumerate(re.finditer("{(.*?)}", line))
        stretches = [(part.start() - 2 * n, part.end() - 2 * n - 2) for n, part in parts]
        spans = labeller.label(re.sub("[{}]", "", line))["spans"]
        if stretches:
            found.append(any(covers(span, stretches) for span in spans))
        else:
            false.append(bool(spans))
    return f"{np.mean(found):.1%} of {len(found)}; {np.mean(false):.1%} of {len(false)} plain"


def syntax(labeller: setphrase.Labeller, public: PublicData) -> str:
    gold = public.annotated("streusle/dev.conllulex")
    tokens = Tokens.from_words([sentence.words for sentence in gold])
    _, outputs = labeller.run_network(tokens)
    lemmas, tags, heads, relations = (
        np.concatenate([getattr(sentence, name) for sentence in gold])
        for name in ("lemmas", "tags", "heads", "relations")
    )
    own, lemma = np.array(POS_TAGS)[outputs.pos], labeller.model.knowledge.lemmas.lemma
    words = zip(tokens.form_ids, own, strict=True)
    found = [lemma(tokens.forms[form], tokens.folded[form], tag) for form, tag in words]
    pairs = zip(outputs.relations, relations, strict=True)
    is_named = [RELATIONS[ours].split(":")[0] == theirs.split(":")[0] for ours, theirs in pairs]
    is_attached = outputs.heads == heads
    return (
        f"lemmas {np.mean(found == lemmas):.1%}, UPOS {np.mean(own == tags):.1%}, "
        f"UAS {is_attached.mean():.1%}, LAS {(is_attached & is_named).mean():.1%}"
    )


def main(data: str, corpora: str, model: str | None = None) -> None:
    public, labeller = PublicData(Path(data), Path(corpora)), setphrase.Labeller(model)
    for part in ("dev", "dev-unseen"):
        print(f"MAGPIE {part}:", idioms(labeller, public.data / f"magpie/{part}.tsv"))
    print("Everyday sentences:", everyday(labeller))
    print("Syntax:", syntax(labeller, public))
    sets = public.dev_sets()
    for threshold in (0.35, 0.2, 0.5, 0.7, 0.9):
        labeller = setphrase.Labeller(model, threshold=threshold)
        for name in sets if threshold == 0.35 else ["STREUSLE dev"]:
            exact, link = evaluate(labeller, sets[name])[:2]
            print(
                f"threshold {threshold}, {name}: exact P {exact.precision:.1f} "
                f"R {exact.recall:.1f} F1 {exact.f1:.1f} of {exact.gold}, link F1 {link.f1:.1f}"
            )


if __name__ == "__main__":
    main(*sys.argv[1:])

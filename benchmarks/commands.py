"""Times each command and interface beside the quickest other way to a like answer."""

import argparse
import compileall
import shutil
import sys
import tempfile
from pathlib import Path

from timing import PEERS, SETPHRASE, side_by_side

import setphrase
from corpus import write_corpus, write_dated

ROOT = Path(__file__).parents[1]
ANNOTATED = ROOT / "pipeline/refresh/dev.cupt"
PACKAGE, COMPILED = Path(setphrase.__file__).parent, shutil.ignore_patterns("*.nb?", "*.pyc")
SENTENCE = "She took it into account."
CUT = "time<2001-09-09T06:00"
# Programs that are given a file with a document a line.
PROGRAMS = {
    "`Labeller.label_many`": "import setphrase; list(setphrase.Labeller().label_many(LINES))",
    "the spaCy component": (
        "import spacy; nlp = spacy.blank('en'); nlp.add_pipe('setphrase'); list(nlp.pipe(LINES))"
    ),
    "`setphrase.label`, a call a document": "import setphrase; list(map(setphrase.label, LINES))",
}


def first_runs(corpus: Path, folder: Path):
    """With nothing compiled, as after an install, and then again."""
    (folder / "sentence.txt").write_text(SENTENCE)
    for name, arguments, peer in (
        ("label --text", ["label", "--text", SENTENCE], "spaCy"),
        ("scan, one sentence", ["scan", folder / "sentence.txt", "--no-label", "-o"], "Polars"),
        ("scan examples", ["scan", ROOT / "examples", "-o"], ""),
    ):
        # A copy of the package has none of the compiled kernels.
        fresh = shutil.copytree(PACKAGE, folder / name / "setphrase", ignore=COMPILED)
        compileall.compile_dir(fresh, quiet=2)
        command = ["env", f"PYTHONPATH={fresh.parent}", *SETPHRASE, *arguments]
        theirs = [*PEERS, peer.lower(), folder / "sentence.txt"] if peer else None
        for run in ("first run", "later"):
            store = [folder / f"{name} {run}"] * (arguments[-1] == "-o")
            yield f"`{name}`, {run}", command + store, peer, theirs
    yield "`--help`", [*SETPHRASE, "--help"], "", None


def stores(corpus: Path, folder: Path):
    store, model, vectors = folder / "store", folder / "model", folder / "vectors.txt"
    dated = write_dated(corpus, folder / "dated.jsonl")
    scan, embed = ["scan", dated, "-o", store], ["embed", store, "--method"]
    for name, arguments, peer, work in (
        ("`scan --no-label`", [*scan, "--no-label"], "Colibri Core", ["colibri"]),
        ("`phrases`, the first time", ["phrases", store], "gensim", ["gensim"]),
        ("`scan`, labelling it all", scan, "", []),
        ("`phrases`", ["phrases", store], "", []),
        ("`count`", ["count", store, "in the * of"], "Polars", ["count", r"in the \w+ of"]),
        ("`kwic`, rare", ["kwic", store, "take into account"], "Polars", ["kwic", "into account"]),
        (
            "`kwic`, common",
            ["kwic", store, "of the", "--sort", "right"],
            "Polars",
            ["kwic", "of the"],
        ),
        ("`collocates`", ["collocates", store, "the"], "Polars", ["collocates", "the"]),
        ("`bundles`", ["bundles", store], "Polars", ["bundles"]),
        ("`frames`", ["frames", store], "Polars", ["frames"]),
        ("`count`, CQL", ["count", store, '[lemma="hand" & pos="VERB"]'], "", []),
        ("`sketch`", ["sketch", store, "make"], "", []),
        ("`profile`", ["profile", store], "", []),
        ("`distribution`", ["distribution", store, "of course", "--by", "time"], "", []),
        ("`contents`", ["contents", store], "", []),
        ("`document`", ["document", store, "dated.jsonl:7"], "", []),
        ("`fields`", ["fields", store], "", []),
        ("`phrases --vs`", ["phrases", store, "--where", CUT, "--vs", store], "", []),
        ("`trends`", ["trends", store], "", []),
        ("`embed`, particles", [*embed, "particles", "-o", vectors], "", []),
        ("`embed`, map", [*embed, "map", "-o", vectors], "", []),
        ("`embed`, GloVe", [*embed, "glove", "-o", vectors], "gensim", ["word2vec"]),
        ("`neighbours`", ["neighbours", store, "oil"], "gensim", ["neighbours", "oil"]),
        ("`report`", ["report", store, "-o", folder / "a.html"], "", []),
        ("`refresh`", ["refresh", store, "-o", model], "", []),
        ("`versions`", ["versions", model], "", []),
        ("`rollback`", ["rollback", model], "", []),
        ("`evaluate`", ["evaluate", ANNOTATED], "", []),
        ("`train --from en`", ["train", ANNOTATED, "--from", "en", "-o", folder / "own"], "", []),
    ):
        yield name, SETPHRASE + arguments, peer, work and [*PEERS, work[0], corpus, *work[1:]]


def interfaces(corpus: Path, folder: Path):
    """On a fortieth of the corpus. The peer is the same for all."""
    (part := folder / "part.txt").write_text("\n".join(corpus.read_text().splitlines()[::40]))
    yield "`label`", [*SETPHRASE, "label", part, "--lines"], "spaCy", [*PEERS, "spacy", part]
    for name, program in PROGRAMS.items():
        program = program.replace("LINES", f"open({str(part)!r})")
        yield name, [sys.executable, "-c", program], "", None


def main() -> None:
    parts = {"first-runs": first_runs, "stores": stores, "interfaces": interfaces}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path, help="the corpora folder of nltk_data")
    parser.add_argument("--only", choices=parts)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        corpus = write_corpus(arguments.corpora, Path(name) / "corpus.txt")
        for part in [arguments.only] if arguments.only else parts:
            side_by_side(parts[part](corpus, Path(name)))


if __name__ == "__main__":
    main()

"""Scores ranked phrase lists against the phrases of a dictionary that training never saw.

Needs the `bench` extra, and Debian's dict-gcide and python3.11-doc.
"""

import argparse
import gzip
import re
import sys
import tempfile
from pathlib import Path

from genres import write_genres
from gensim.models.phrases import ENGLISH_CONNECTOR_WORDS, Phrases
from nltk.collocations import BigramAssocMeasures, BigramCollocationFinder
from peers import colibri_model
from tabulate import tabulate

import setphrase
from setphrase.corpus.tokens.tokeniser import tokenise_texts
from setphrase.models.identifier.folder import shipped_lemmas

sys.path.append(str(Path(__file__).parents[1] / "recipes"))
from public_data import PublicData

MIN_COUNT = 5


def key(phrase: str) -> tuple[str, ...]:
    """Inflections, articles and hyphens make no difference."""
    words = [w for w in re.findall(r"\w+", phrase.lower()) if w not in ("a", "an", "the")]
    return tuple(shipped_lemmas("en").stems(words))


def gensim_list(sentences: list[list[str]], folder: Path) -> list[str]:
    options = {"scoring": "npmi", "threshold": 0, "connector_words": ENGLISH_CONNECTOR_WORDS}
    scores = Phrases(sentences, MIN_COUNT, delimiter=" ", **options).export_phrases()
    return sorted(scores, key=scores.get, reverse=True)


def nltk_list(sentences: list[list[str]], folder: Path) -> list[str]:
    finder = BigramCollocationFinder.from_documents(sentences)
    finder.apply_freq_filter(MIN_COUNT)
    return [" ".join(pair) for pair, _ in finder.score_ngrams(BigramAssocMeasures.likelihood_ratio)]


def colibri_list(sentences: list[list[str]], folder: Path) -> list[str]:
    model, decoder = colibri_model(sentences, folder)
    counted = [(-count, p.tostring(decoder)) for p, count in model.items() if len(p) > 1]
    return [phrase for _, phrase in sorted(counted)]


def precision(ranked: list[tuple[str, ...]], known: set[tuple[str, ...]], depth: int) -> float:
    """A list that is too short has misses for the rest."""
    return 100 * len(known.intersection(ranked[:depth])) / depth


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="as for recipes/english.py")
    parser.add_argument("corpora", type=Path, help="the corpora folder of nltk_data")
    parser.add_argument("--gcide", type=Path, default="/usr/share/dictd/gcide.dict.dz")
    parser.add_argument("--manual", type=Path, default="/usr/share/doc/python3.11/html/_sources")
    arguments = parser.parse_args()
    entries = gzip.decompress(arguments.gcide.read_bytes()).decode("latin-1")
    dictionary = {key(p) for p in re.findall(r"\{(?:To )?([A-Za-z]+(?:[ -][a-z]+)+)\}", entries)}
    public = PublicData(arguments.data, arguments.corpora)
    gold = public.annotated("streusle/train.conllulex") + public.parseme()[0] + public.semcor()
    marked = [" ".join(s.words[at] for at in e.members) for s in gold for e in s.expressions]
    seen = set(map(key, public.wordnet_phrases() + public.wiktionary_idioms() + marked))

    rows = []
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for genre, file in write_genres(arguments.corpora, arguments.manual, folder).items():
            setphrase.scan(file, folder / genre)
            store = setphrase.Store(folder / genre)
            tokens = tokenise_texts(store.documents()["text"].to_pylist(), "en")
            sentences = [[word.lower() for word in words] for words in tokens.sentences()]
            lists = {"setphrase": store.phrases(min_count=MIN_COUNT)["phrase"].to_pylist()}
            for peer in (gensim_list, nltk_list, colibri_list):
                # No peer is charged for punctuation.
                lists[peer.__name__.removesuffix("_list")] = [
                    p for p in peer(sentences, folder) if all(map(str.isalnum, p.split()))
                ]
            for tool, phrases in lists.items():
                ranked = list(dict.fromkeys(k for k in map(key, phrases) if len(k) > 1))
                unseen = [phrase for phrase in ranked if phrase not in seen]
                scores = [
                    precision(r, dictionary, n) for r in (ranked, unseen) for n in (100, 1000)
                ]
                rows.append((genre, tool, *scores))
    print(tabulate(rows, ["", "", "at 100", "at 1,000", "unseen, at 100", "unseen, at 1,000"]))


if __name__ == "__main__":
    main()

"""Times and scores the three embeddings beside their peers: python benchmarks/embeddings.py

Needs the `bench` extra. --data has probes/: men-similarity.txt, wikigold-ner.conll, ewt-srl.conllu.
"""

import argparse
import os
import re
import tempfile
import time
from pathlib import Path
from unittest.mock import patch

import numpy as np
import probes

import setphrase
from corpus import write_corpus
from setphrase.analysis.corpus import Corpus
from setphrase.analysis.embeddings.contexts import context_counts, context_words
from setphrase.analysis.embeddings.particles import particles_of
from setphrase.analysis.embeddings.terms import terms_of
from setphrase.analysis.embeddings.word_map import MAX_PHRASES, MAX_WORDS
from setphrase.api import scanning
from setphrase.core.executor import ThreadExecutor
from setphrase.corpus.store.snapshot import Snapshot
from setphrase.models.embeddings.profiles import fit_projection


def timed(work):
    start = time.perf_counter()
    return work(), time.perf_counter() - start


def reuters(corpora: Path, folder: Path, name: str, some: slice = slice(None)) -> setphrase.Store:
    setphrase.scan(sorted(corpora.glob("reuters/t*/*"))[some], folder / name)
    store = setphrase.Store(folder / name)
    store.phrases()
    return store


def maps(corpora: Path, data: Path, folder: Path) -> None:
    from openTSNE import TSNE
    from umap import UMAP

    store, tags = reuters(corpora, folder, "whole"), probes.brown_tags(corpora)
    snapshot, tagging = Snapshot.latest(store.path), probes.tagging_task(corpora)

    def peer(layout):
        """From the very vectors that the map is laid out from."""
        terms = terms_of(snapshot, 5, MAX_WORDS, MAX_PHRASES)
        words = context_words(terms)
        counted = context_counts(Corpus(snapshot), terms, np.arange(len(terms.names)), words)
        vectors = fit_projection(*counted, terms.names, words, np.random.default_rng(0))[1]
        return dict(zip(terms.words.to_pylist(), np.array(layout(vectors)), strict=False))

    # The first of three runs compiles kernels, which UMAP does in every process.
    for name, work, runs in (
        ("map", lambda: store.embed(seed=0), 3),
        ("UMAP", lambda: peer(UMAP().fit_transform), 3),
        ("UMAP's new layout", lambda: peer(UMAP(compatibility_layout=False).fit_transform), 3),
        ("openTSNE", lambda: peer(TSNE(n_jobs=-1).fit), 1),
    ):
        results, times = zip(*(timed(work) for _ in range(runs)), strict=True)
        vectors = probes.vectors_in(results[0]) if name == "map" else results[0]
        seconds = ", ".join(f"{one:.2f}" for one in times)
        purity, accuracy = probes.purity(vectors, tags), probes.window_network(vectors, *tagging)[0]
        print(f"{name}: {seconds} s, purity {purity:.3f}, POS {accuracy:.3f}", flush=True)

    before = probes.vectors_in(reuters(corpora, folder, "grown", slice(9807)).embed())
    table, seconds = timed(reuters(corpora, folder, "grown").embed)
    after = probes.vectors_in(table)
    shifts = np.array([np.linalg.norm(after[word] - before[word]) for word in before])
    shifts /= np.linalg.norm(np.ptp(list(before.values()), axis=0))
    print(
        f"after 10% more: {seconds:.2f} s, purity {probes.purity(after, tags):.3f}; "
        f"{(shifts == 0).mean():.1%} of old words stay, the rest move a median of "
        f"{np.median(shifts[shifts > 0]):.1%} of the diagonal"
    )


def glove(corpora: Path, data: Path, folder: Path) -> None:
    from gensim.models import Word2Vec

    corpus = write_corpus(corpora, folder / "corpus.txt")
    setphrase.scan(corpus, folder / "store", lines=True, label=False)
    table, seconds = timed(lambda: setphrase.Store(folder / "store").embed(method="glove"))
    print(f"GloVe: {seconds:.1f} s, MEN {probes.men(probes.vectors_in(table), data):.3f}")
    sentences = [re.findall(r"\w+", line.lower()) for line in corpus.read_text().splitlines()]
    model, seconds = timed(lambda: Word2Vec(sentences, workers=os.cpu_count()))
    vectors = dict(zip(model.wv.index_to_key, model.wv.vectors, strict=True))
    print(f"gensim word2vec: {seconds:.1f} s, MEN {probes.men(vectors, data):.3f}")


def particles(corpora: Path, data: Path, folder: Path) -> None:
    tags, tasks = probes.brown_tags(corpora), probes.tasks(corpora, data)
    found = {}
    for shards in (1, 2, 4):
        path = folder / f"shards-{shards}"
        # Threads run the same tasks as actors, and spare starting Ray.
        with patch.object(scanning, "choose_executor", return_value=ThreadExecutor(size=shards)):
            setphrase.scan(corpora / "reuters/t*/*", path, label=False, embed=True, batch_size=1)
        store = setphrase.Store(path)
        found[f"particles, {shards} shards"] = probes.vectors_in(store.embed(method="particles"))
    setphrase.scan(corpora / "reuters/t*/*", folder / "one", workers=1, label=False)
    state, seconds = timed(lambda: particles_of(Snapshot.latest(folder / "one")))
    print(f"{state.convergence()[0][-1] / seconds:,.0f} bigrams/s", flush=True)
    store, random = setphrase.Store(folder / "one"), np.random.default_rng(0)
    found |= {name: probes.vectors_in(store.embed(method=name)) for name in ("map", "glove")}
    found["random"] = {word: random.random(2) for word in found["map"]}
    for name, vectors in found.items():
        scores = [
            "{} accuracy {:.3f} F1 {:.3f}".format(task, *probes.window_network(vectors, *split))
            for task, split in tasks.items()
        ]
        print(name, f"purity {probes.purity(vectors, tags):.3f}", *scores, sep="; ", flush=True)


def main() -> None:
    parts = {"map": maps, "glove": glove, "particles": particles}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=parts)
    parser.add_argument("--data", type=Path, help="for glove and particles")
    parser.add_argument("corpora", type=Path, help="the corpora folder of nltk_data")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        parts[arguments.part](arguments.corpora, arguments.data, Path(folder))


if __name__ == "__main__":
    main()

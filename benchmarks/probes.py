"""How much vectors know: purity, MEN, and the five-word-window network of Bi et al. (2016)."""

import re
import warnings
from collections import Counter, defaultdict
from pathlib import Path

import numpy as np
from scipy.stats import spearmanr
from sklearn.metrics import f1_score
from sklearn.neighbors import NearestNeighbors
from sklearn.neural_network import MLPClassifier

Vectors = dict[str, np.ndarray]
Tagged = list[list[tuple[str, str]]]


def vectors_in(table) -> Vectors:
    words = [row for row in table.to_pylist() if row["kind"] == "word"]
    return {row["phrase"]: np.array(row["vector"]) for row in words}


def brown_tags(corpora: Path) -> dict[str, str]:
    """Each word's commonest tag, for words seen ten times."""
    tags = defaultdict(Counter)
    for path in sorted(corpora.glob("brown/c[a-r]??")):
        for word, tag in re.findall(r"(\S+)/(\S+)", path.read_text().lower()):
            tags[word][re.sub("-(?:tl|hl|nc)", "", tag)] += 1
    return {word: own.most_common(1)[0][0] for word, own in tags.items() if own.total() >= 10}


def purity(vectors: Vectors, tags: dict[str, str]) -> float:
    """The share of a word's ten nearest words that have its tag."""
    words = [word for word in vectors if word in tags]
    nearest = NearestNeighbors(n_neighbors=10).fit([vectors[w] for w in words]).kneighbors()[1]
    own = np.array([tags[word] for word in words])
    return (own[nearest] == own[:, None]).mean()


def men(vectors: Vectors, data: Path) -> float:
    rows = map(str.split, (data / "probes/men-similarity.txt").read_text().splitlines())
    pairs = [
        (vectors[a], vectors[b], float(s)) for a, b, s in rows if a in vectors and b in vectors
    ]
    cosines = [a @ b / np.linalg.norm(a) / np.linalg.norm(b) for a, b, _ in pairs]
    return spearmanr(cosines, [score for _, _, score in pairs])[0]


def _sentences(path: Path) -> list[list[list[str]]]:
    blocks = (block.splitlines() for block in path.read_text().split("\n\n"))
    return [[line.split() for line in block if line and line[:2] != "# "] for block in blocks]


def _columns(path: Path) -> Tagged:
    return [[(row[0], row[1]) for row in rows] for rows in _sentences(path)]


def tagging_task(corpora: Path) -> tuple[Tagged, Tagged]:
    return _columns(corpora / "conll2000/train.txt"), _columns(corpora / "conll2000/test.txt")


def tasks(corpora: Path, data: Path) -> dict[str, tuple[Tagged, Tagged]]:
    """Training and test sentences. A word's role is its first under any of its predicates."""

    def split(sentences: Tagged) -> tuple[Tagged, Tagged]:
        return sentences[: len(sentences) * 7 // 10], sentences[len(sentences) * 7 // 10 :]

    roles = [
        [(row[1], next((role for role in row[11:] if role != "_"), "O")) for row in rows]
        for rows in _sentences(data / "probes/ewt-srl.conllu")
    ]
    return {
        "POS": tagging_task(corpora),
        "NER": split(_columns(data / "probes/wikigold-ner.conll")),
        "SRL": split(roles),
    }


def window_network(vectors: Vectors, train: Tagged, test: Tagged) -> tuple[float, float]:
    """Accuracy, and F1 over the labels other than O, on words that have a vector."""
    matrix = np.array(list(vectors.values()), np.float32)
    matrix = np.vstack([(matrix - matrix.mean(0)) / matrix.std(0), 0 * matrix[0]])
    numbers = {word: number for number, word in enumerate(vectors)}

    def examples(sentences: Tagged) -> tuple[np.ndarray, list[str]]:
        windows, labels = [], []
        for sentence in sentences:
            ids = [-1, -1, *(numbers.get(word.lower(), -1) for word, _ in sentence), -1, -1]
            known = [at for at in range(len(sentence)) if ids[at + 2] >= 0]
            windows += [ids[at : at + 5] for at in known]
            labels += [sentence[at][1] for at in known]
        return matrix[windows].reshape(len(labels), -1), labels

    (inputs, labels), (test_inputs, truth) = examples(train), examples(test)
    passes = 2_500_000 // len(labels) if matrix.shape[1] == 2 else 10
    network = MLPClassifier(100, learning_rate_init=1e-2, max_iter=min(passes, 50), random_state=0)
    with warnings.catch_warnings(action="ignore"):
        guesses = network.fit(inputs, labels).predict(test_inputs)
    marked = f1_score(truth, guesses, labels=sorted(set(truth) - {"O"}), average="micro")
    return (guesses == np.array(truth)).mean(), marked

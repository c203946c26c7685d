"""Chooses text that covers the phrase lists, and has an ensemble of teachers label it."""

import json
import random
from collections import Counter
from pathlib import Path

import numpy as np
from attested import listed_matcher, listed_phrases
from public_data import GENRES, PublicData
from teacher import KINDS_AT, USAGE_AT, Words, trained_teacher
from tqdm import tqdm

from setphrase.core.arrays import Floats, Ints, lengths_of, offsets_of
from setphrase.corpus.reading.annotated import AnnotatedSentence
from setphrase.corpus.tokens.tokeniser import tokenise_texts
from setphrase.models.identifier.decoder import DEFAULT_THRESHOLD, decode, probabilities
from setphrase.models.identifier.training.phrasicon_files import compile_phrasicon

# These are taken whole: they are the most like the annotated text.
WHOLE_GENRES = ("ewt", "masc", "products", "pros-and-cons")
# Words on each side of a use.
MARGIN = 13
# How many uses a phrase gets. A listed one that isn't an idiom must occur so often to get any.
WRITTEN_USES, IDIOM_USES, LISTED_USES, LEAST_COUNT = 20, 6, 4, 4
# Reviews and posts are often typed in these.
RECASED_SHARES = {str.lower: 0.04, str.capitalize: 0.02, str.upper: 0.01}
PART_SENTENCES = 50_000
# A probability is kept as a whole number of these steps.
STEPS = 64


def choose_sentences(public: PublicData) -> Words:
    phrases, idioms = listed_phrases(public)
    written = compile_phrasicon(public.phrasicon, public.lemmas, public.word_tags, "en")
    matchers = {WRITTEN_USES: written, IDIOM_USES: listed_matcher(public, phrases)}
    random_keys, chosen = np.random.default_rng(0), [s.words for s in public.model_written()]
    counts: Counter[str] = Counter()
    drawn: dict[str, list[tuple[float, list[str]]]] = {}
    for genre in GENRES:
        tokens = tokenise_texts(public.documents(genre), "en")
        sentences, offsets = tokens.sentences(), tokens.sentence_offsets
        if genre in WHOLE_GENRES:
            chosen += [words for words in sentences if 1 < len(words) < 5 * MARGIN]
        for most, matcher in matchers.items():
            found = matcher.candidates(tokens)
            counts.update(map(matcher.citations.__getitem__, found.entries.tolist()))
            keys = random_keys.random(len(found.entries))
            order = np.lexsort((keys, found.entries))
            ranks = np.arange(len(order)) - np.searchsorted(*[found.entries[order]] * 2)
            some = order[ranks < most]
            owners = np.searchsorted(offsets, found.starts[some], "right") - 1
            rows = found.entries[some], found.member_bits[some], keys[some], owners
            for start, entry, bits, key, owner in zip(
                (found.starts[some] - offsets[owners]).tolist(),
                *(r.tolist() for r in rows),
                strict=True,
            ):
                words = sentences[owner]
                if len(words) > 3 * MARGIN:
                    words = words[max(0, start - MARGIN) : start + bits.bit_length() + MARGIN]
                drawn.setdefault(matcher.citations[entry], []).append((key, words))
    wanted = dict.fromkeys(idioms, IDIOM_USES) | dict.fromkeys(written.citations, WRITTEN_USES)
    for phrase, own in sorted(drawn.items()):
        uses = wanted.get(phrase, LISTED_USES * (counts[phrase] >= LEAST_COUNT))
        chosen += [words for _, words in sorted(own)[:uses]]
    distinct = [list(words) for words in dict.fromkeys(map(tuple, chosen))]
    distinct = [words for words in distinct if not public.is_held_out(words)]
    random.seed(0)
    cases = random.choices([*RECASED_SHARES, str], [*RECASED_SHARES.values(), 1], k=len(distinct))
    recased = [list(map(case, words)) for case, words in zip(cases, distinct, strict=True)]
    return random.sample(recased, len(recased))


def chosen_sentences(public: PublicData, cache: Path) -> Words:
    if not (file := cache / "chosen.json").exists():
        file.write_text(json.dumps(choose_sentences(public)))
    return json.loads(file.read_text())


def pooled(scores: list[Floats], sentences: Words) -> Ints:
    """The teachers' mean probabilities of tags, of kinds and of a figurative use, in `STEPS`."""
    offsets = offsets_of(lengths_of(sentences))
    parts = (np.split(own, [KINDS_AT, USAGE_AT], axis=1) for own in scores)
    each = [
        np.hstack([probabilities(tags, kinds, offsets), 1 / (1 + np.exp(-usage))])
        for tags, kinds, usage in parts
    ]
    return np.rint(STEPS * np.mean(each, axis=0)).astype(np.uint8)


def label_sentences(
    public: PublicData, cache: Path, encoders: list[str], limit: int | None, *, bf16: bool
) -> None:
    """In parts, so that an interrupted run goes on where it stopped."""
    sentences, teachers = chosen_sentences(public, cache)[:limit], []
    (cache / "taught").mkdir(exist_ok=True)
    for start in tqdm(range(0, len(sentences), PART_SENTENCES), "Labelling"):
        if not (file := cache / f"taught/{start:07}.npz").exists():
            teachers = teachers or [
                trained_teacher(public, name, seed, cache, bf16=bf16)
                for seed, name in enumerate(encoders)
            ]
            part = sentences[start : start + PART_SENTENCES]
            steps = pooled([teacher.scores(part) for teacher in teachers], part)
            np.savez_compressed(cache / "draft.npz", steps=steps.T.copy(), sentences=len(part))
            (cache / "draft.npz").replace(file)


def read_taught(public: PublicData, cache: Path) -> list[AnnotatedSentence]:
    """Their `teacher_scores` still end with the column for figurative use."""
    sentences, taught = chosen_sentences(public, cache), []
    for file in sorted((cache / "taught").glob("*.npz")):
        with np.load(file) as saved:
            part = sentences[int(file.stem) :][: int(saved["sentences"])]
            scores = saved["steps"].T.astype(np.float32, order="C") / STEPS
        scores[:, :KINDS_AT] /= scores[:, :KINDS_AT].sum(axis=1, keepdims=True)
        offsets = offsets_of(lengths_of(part))
        tags, kinds = np.log(scores[:, :KINDS_AT] + 1e-4), scores[:, KINDS_AT:USAGE_AT]
        marks = decode(tags, kinds, offsets, DEFAULT_THRESHOLD).by_sentence(offsets)
        for words, own, rows in zip(part, marks, np.split(scores, offsets[1:-1]), strict=True):
            taught.append(AnnotatedSentence(words, own, teacher_scores=rows))
    return taught

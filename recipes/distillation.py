"""Chooses text that covers the phrase lists, and has the teacher label it."""

import json
import random
from collections import Counter
from pathlib import Path

import numpy as np
from attested import listed_matcher, listed_phrases
from public_data import GENRES, PublicData
from teacher import KINDS_AT, USAGE_AT, trained_teacher
from tqdm import tqdm

from setphrase.core.arrays import lengths_of, offsets_of
from setphrase.corpus.reading.annotated import AnnotatedSentence
from setphrase.corpus.tokens.tokeniser import tokenise_texts
from setphrase.models.identifier.decoder import DEFAULT_THRESHOLD, decode

# Words on each side of a use. Whole sentences would take the teacher twice as long.
MARGIN = 7
# A listed phrase gets this many uses, if the raw text has at least so many.
USES, LEAST_COUNT = 2, 8
IDIOM_USES, LEAST_IDIOM_COUNT = 3, 1
PART_SENTENCES = 2000
Words = list[list[str]]


def choose_sentences(public: PublicData) -> Words:
    phrases, idioms = listed_phrases(public)
    matcher, random_keys = listed_matcher(public, phrases), np.random.default_rng(0)
    counts: Counter[int] = Counter()
    drawn: dict[int, list[tuple[float, list[str]]]] = {}
    for genre in GENRES[1:]:
        tokens = tokenise_texts(public.documents(genre), "en")
        found, offsets = matcher.candidates(tokens), tokens.sentence_offsets
        counts.update(found.entries.tolist())
        keys = random_keys.random(len(found.entries))
        order = np.lexsort((keys, found.entries))
        ranks = np.arange(len(order)) - np.searchsorted(found.entries[order], found.entries[order])
        for at in order[ranks < IDIOM_USES].tolist():
            start, width = found.starts[at], int(found.member_bits[at]).bit_length()
            end = np.searchsorted(offsets, start, "right")
            sentence = [tokens.forms[f] for f in tokens.form_ids[offsets[end - 1] : offsets[end]]]
            start -= offsets[end - 1]
            if not public.is_held_out(sentence):
                words = sentence[max(0, start - MARGIN) : start + width + MARGIN]
                drawn.setdefault(found.entries[at], []).append((keys[at], words))
    chosen = []
    for entry, own in sorted(drawn.items()):
        is_idiom = matcher.citations[entry] in idioms
        if counts[entry] >= (LEAST_IDIOM_COUNT if is_idiom else LEAST_COUNT):
            chosen += [words for _, words in sorted(own)[: IDIOM_USES if is_idiom else USES]]
    distinct = list({tuple(words): words for words in chosen}.values())
    return random.Random(0).sample(distinct, len(distinct))


def label_sentences(public: PublicData, cache: Path, *, bf16: bool) -> None:
    """In parts, so that an interrupted run goes on where it stopped."""
    folder, chosen = cache / "taught", cache / "chosen.json"
    folder.mkdir(exist_ok=True)
    if not chosen.exists():
        chosen.write_text(json.dumps(choose_sentences(public)))
    sentences, teacher = json.loads(chosen.read_text()), None
    for start in tqdm(range(0, len(sentences), PART_SENTENCES), "Labelling"):
        if not (file := folder / f"{start:07}.npy").exists():
            teacher = teacher or trained_teacher(public, cache, bf16=bf16)
            scores = teacher.scores(sentences[start : start + PART_SENTENCES])
            np.save(cache / "draft.npy", scores.astype(np.float16))
            (cache / "draft.npy").replace(file)


def read_taught(cache: Path) -> list[AnnotatedSentence]:
    """Their `teacher_scores` still end with the column for figurative use."""
    sentences, taught = json.loads((cache / "chosen.json").read_text()), []
    for file in sorted((cache / "taught").glob("*.npy")):
        part, scores = sentences[int(file.stem) :][:PART_SENTENCES], np.load(file)
        offsets = offsets_of(lengths_of(part))
        tags, kinds, _ = np.split(scores.astype(np.float32), [KINDS_AT, USAGE_AT], axis=1)
        marks = decode(tags, kinds, offsets, DEFAULT_THRESHOLD).by_sentence(offsets)
        for words, own, rows in zip(part, marks, np.split(scores, offsets[1:-1]), strict=True):
            taught.append(AnnotatedSentence(words, own, teacher_scores=rows))
    return taught

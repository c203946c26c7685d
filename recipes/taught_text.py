"""Chooses raw sentences, and has the teacher label them."""

import json
import random
from collections import Counter
from pathlib import Path

import numpy as np
from public_data import PublicData
from teacher import THRESHOLD, Teacher
from tqdm import tqdm

from setphrase import Labeller
from setphrase.corpus.arrays import Floats, lengths_of, offsets_of, owners_of
from setphrase.corpus.reading.annotated import AnnotatedSentence
from setphrase.corpus.tokens.batch import Tokens
from setphrase.models.identifier.decoder import decode, marginals
from setphrase.models.identifier.inference import stem_ids_of
from setphrase.models.identifier.tags import TAGS
from setphrase.models.training.lexicons import join_channels, listed_channel, phrase_words

# Words drawn at random from each genre.
SAMPLES = {
    "masc": 600_000,
    "products": 160_000,
    "pros-and-cons": 350_000,
    "examples": 250_000,
    "films": 900_000,
    "framenet": 1_100_000,
    "speeches": 150_000,
    "fiction": 200_000,
}
# Further sentences are mined until each idiom or multiword verb has this many, if there are any.
MINED_USES = 6
PART_SENTENCES = 4000
# The teacher is slow, so it gets only this many of them. The more doubtful have more chance.
TAUGHT_SENTENCES = 100_000
LEAST_DOUBT, MINED_DOUBT = 0.005, 0.1
Words = list[list[str]]


def choose_sentences(public: PublicData) -> Words:
    """In random order, and with no sentence of a dev set."""
    shuffle = random.Random(0).shuffle
    dev = [
        *public.annotated("ewt/dev.conllu"),
        *public.annotated("dimsum-tweets/dev.tsv"),
        *public.parseme()[1],
    ]
    taken = {" ".join(sentence.words).lower() for sentence in dev}
    taken |= {" ".join(s.words).lower() for s in public.annotated("streusle/train.conllulex")}

    def fresh(sentences: Words) -> Words:
        kept = []
        for words in sentences:
            if 2 <= len(words) <= 50 and (key := " ".join(words).lower()) not in taken:
                taken.add(key)
                kept.append(words)
        shuffle(kept)
        return kept

    chosen = fresh([s.words for s in public.annotated("ewt/train.conllu") + public.parseme()[0]])
    spare = []
    for genre, size in SAMPLES.items():
        sentences = fresh(public.raw_sentences(genre))
        cut = np.searchsorted(offsets_of(lengths_of(sentences)), size)
        chosen += sentences[:cut]
        spare += sentences[cut:]
    # Short sentences first: they show a phrase for less of the teacher's time.
    spare = sorted((words for words in spare if len(words) > 5), key=lambda w: len(w) // 12)
    mined = _mine(public, chosen, spare)
    chances = np.append(LEAST_DOUBT + _doubts(chosen), np.full(len(mined), MINED_DOUBT))
    chosen += mined
    turns = np.random.default_rng(0).exponential(1 / chances)
    return [chosen[index] for index in np.argsort(turns)[:TAUGHT_SENTENCES]]


def _doubts(sentences: Words) -> Floats:
    """The share of each sentence's tags that the shipped model expects to get wrong."""
    tokens = Tokens.from_words(sentences)
    offsets = tokens.sentence_offsets
    certainty = marginals(Labeller().run_network(tokens).tag_scores, offsets).max(axis=1)
    return np.add.reduceat(1 - certainty, offsets[:-1]) / np.diff(offsets)


def _mine(public: PublicData, chosen: Words, spare: Words) -> Words:
    phrases = public.wiktionary_idioms() + public.wordnet_phrases(("verb", "adv"))
    lexicon = join_channels([listed_channel(phrase_words(phrases, "en"), public.lemmas)])
    tokens = Tokens.from_words(chosen + spare)
    matches = lexicon.match(stem_ids_of(tokens, lexicon, public.lemmas), tokens.sentence_offsets)
    # A match across a gap is mostly chance, unless the gap is short.
    close = matches.member_bits < 1 << (np.bitwise_count(matches.member_bits) + 1).astype(int)
    owners = owners_of(tokens.sentence_offsets)[matches.starts[close]] - len(chosen)
    uses: Counter[int] = Counter()
    mined = set()
    for entry, owner in zip(matches.entries[close].tolist(), owners.tolist(), strict=True):
        uses[entry] += 1
        if owner >= 0 and uses[entry] <= MINED_USES:
            mined.add(owner)
    return [spare[index] for index in sorted(mined)]


def label_sentences(teacher: Teacher, sentences: Words, cache: Path) -> None:
    """In parts, so that an interrupted run goes on where it stopped."""
    for start in tqdm(range(0, len(sentences), PART_SENTENCES), "Teaching"):
        part, file = sentences[start : start + PART_SENTENCES], cache / f"{start:07}.npz"
        if not file.exists():
            words = np.frombuffer(json.dumps(part).encode(), np.uint8)
            np.savez(
                cache / "draft.npz", words=words, scores=teacher.scores(part).astype(np.float16)
            )
            (cache / "draft.npz").replace(file)


def read_taught(cache: Path) -> list[AnnotatedSentence]:
    taught = []
    for file in sorted(cache.glob("[0-9]*.npz")):
        with np.load(file) as part:
            sentences, scores = json.loads(part["words"].tobytes()), part["scores"]
        offsets = offsets_of(lengths_of(sentences))
        tags, kinds = np.split(scores.astype(np.float32), [len(TAGS)], axis=1)
        marks = decode(tags, kinds, offsets, THRESHOLD).by_sentence(offsets)
        for words, expressions, rows in zip(
            sentences, marks, np.split(scores, offsets[1:-1]), strict=True
        ):
            taught.append(AnnotatedSentence(words, expressions, teacher_scores=rows))
    return taught

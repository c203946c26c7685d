"""Chooses raw sentences, and has the teacher label them."""

import json
import random
from collections import Counter
from pathlib import Path

import numpy as np
from public_data import PublicData
from teacher import THRESHOLD, Teacher
from tqdm import tqdm

from setphrase.core.arrays import lengths_of, offsets_of, owners_of
from setphrase.corpus.reading.annotated import AnnotatedSentence
from setphrase.corpus.tokens.batch import Tokens
from setphrase.models.identifier.decoder import decode
from setphrase.models.identifier.inference import stem_ids_of
from setphrase.models.identifier.tags import TAGS
from setphrase.models.identifier.training.lexicons import (
    join_channels,
    listed_channel,
    phrase_words,
)

# Words drawn at random from each genre.
SAMPLES = {
    "masc": 600_000,
    "products": 160_000,
    "pros-and-cons": 120_000,
    "examples": 120_000,
    "films": 300_000,
    "framenet": 300_000,
    "speeches": 60_000,
    "fiction": 60_000,
}
# Further sentences are mined until each idiom or multiword verb has this many, if there are any.
MINED_USES = 6
# Of about 126,000 chosen. A teacher on two cores labels some 130,000 an hour.
TAUGHT_SENTENCES = 82_000
PART_SENTENCES = 1000
Words = list[list[str]]


def choose_sentences(public: PublicData) -> Words:
    """Shuffled, and with no sentence of a dev set."""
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
    chosen += _mine(public, chosen, spare)
    shuffle(chosen)
    return chosen[:TAUGHT_SENTENCES]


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

"""Rebuilds the shipped English model from public data. See docs/model-card.md."""

import argparse
from dataclasses import replace
from pathlib import Path

import numpy as np
import orjson
from attested import attest, with_annotators_strength
from distillation import MARGIN, label_sentences, read_taught
from near_misses import write_table
from public_data import GENRES, PublicData
from teacher import USAGE_AT

import setphrase
from setphrase.analysis.word_statistics import learn_statistics
from setphrase.api.training import choose_fit
from setphrase.core.arrays import Floats
from setphrase.corpus.matching.trie import places_of
from setphrase.corpus.reading.annotated import AnnotatedSentence, Judgement
from setphrase.corpus.store.snapshot import Snapshot
from setphrase.corpus.tokens.tokeniser import tokenise_texts
from setphrase.models.identifier.features import WordStatistics
from setphrase.models.identifier.knowledge import Knowledge
from setphrase.models.identifier.phrasicon import Phrasicon
from setphrase.models.identifier.training.dataset import Resources
from setphrase.models.identifier.training.network import WORD_DIMENSIONS
from setphrase.models.identifier.training.phrasicon_files import compile_phrasicon
from setphrase.models.identifier.training.planning import Plan, from_scratch
from setphrase.pipeline.training import fit_and_save

EPOCHS = 12
DROPOUT = 0.2
# Words on each side of an idiom of MAGPIE's.
MAGPIE_MARGIN = 14
# How often an epoch shows a sentence. For those with expressions marked, this is then doubled.
STREUSLE_WEIGHT, WRITTEN_WEIGHT, LABELLED_WEIGHT = 2, 1, 0.7
TREEBANK_WEIGHT, TAUGHT_WEIGHT, JUDGED_WEIGHT = 1.5, 0.6, 0.6


def word_statistics(public: PublicData, cache: Path) -> tuple[WordStatistics, Floats]:
    """Vectors and mutual information, from all the raw text."""
    if not (file := cache / "statistics.npz").exists():
        lines = (
            orjson.dumps({"text": text}) for genre in GENRES for text in public.documents(genre)
        )
        (cache / "raw.jsonl").write_bytes(b"\n".join(lines))
        setphrase.scan(cache / "raw.jsonl", cache / "raw.store", label=False, window=5)
        statistics, vectors = learn_statistics(
            Snapshot.latest(cache / "raw.store"), WORD_DIMENSIONS
        )
        np.savez(file, vectors=vectors, **vars(statistics))
    with np.load(file) as saved:
        arrays = (saved[name] for name in ("row_offsets", "seconds", "strengths"))
        return WordStatistics(saved["words"].tolist(), *arrays), saved["vectors"]


def phrasicon_examples(public: PublicData, phrasicon: Phrasicon) -> list[AnnotatedSentence]:
    rows = [(entry.example, entry.citation, 1) for entry in public.phrasicon]
    rows += [(e.literal_example, e.citation, 0) for e in public.phrasicon if e.literal_example]
    tokens = tokenise_texts([text for text, _, _ in rows], "en")
    found, sentences, examples = phrasicon.candidates(tokens), tokens.sentences(), {}
    for entry, start, bits in zip(*(column.tolist() for column in found[:3]), strict=True):
        owner = int(np.searchsorted(tokens.sentence_offsets, start, "right")) - 1
        _, phrase, is_use = rows[np.searchsorted(tokens.document_offsets, owner, "right") - 1]
        if phrasicon.citations[entry] == phrase:
            members = tuple(places_of(start - int(tokens.sentence_offsets[owner]), bits))
            judged = [Judgement(members, is_use, phrase)]
            examples.setdefault(
                owner, AnnotatedSentence(sentences[owner], [], "none", judgements=judged)
            )
    return list(examples.values())


def make_plan(public: PublicData, cache: Path) -> tuple[Knowledge, Plan]:
    def weighted(sentences: list[AnnotatedSentence], weight: float) -> list[AnnotatedSentence]:
        return [replace(sentence, weight=weight) for sentence in sentences]

    labelled = [
        *weighted(public.annotated("streusle/train.conllulex"), STREUSLE_WEIGHT),
        *weighted(public.model_labelled("train"), LABELLED_WEIGHT),
        *weighted(public.model_written(), WRITTEN_WEIGHT),
    ]
    attested, taught = attest(public, labelled, read_taught(cache))
    entries = with_annotators_strength(public, labelled) + attested
    phrasicon = compile_phrasicon(entries, public.lemmas, public.word_tags, "en")
    # MAGPIE's names for its idioms aren't the phrasicon's.
    uses = [use.cropped(MAGPIE_MARGIN)._replace(idiom=None) for use in public.idiom_uses("train")]
    uses += [use.cropped(MARGIN) for use in public.judged_uses()]
    judged = [
        AnnotatedSentence(words, [], "none", judgements=[Judgement(members, is_use, phrase)])
        for words, members, phrase, is_use in uses
    ]
    sentences = [
        *labelled,
        *weighted(public.parseme()[0], LABELLED_WEIGHT),
        *(
            replace(s, teacher_scores=s.teacher_scores[:, :USAGE_AT], weight=TAUGHT_WEIGHT)
            for s in taught
        ),
        *weighted(judged, JUDGED_WEIGHT),
        *weighted(public.annotated("ewt/train.conllu"), TREEBANK_WEIGHT),
        *phrasicon_examples(public, phrasicon),
    ]
    statistics, vectors = word_statistics(public, cache)
    resources = Resources(
        language="en",
        statistics=statistics,
        lemmas=public.lemmas,
        phrases=public.wordnet_phrases(),
        frame_grammar=Path(__file__).with_name("frames.txt").read_text(),
        phrasicon=phrasicon,
    )
    dev = public.annotated("streusle/dev.conllulex")
    knowledge, plan = from_scratch(sentences, dev, resources, vectors)
    architecture = replace(plan.architecture, dropout=DROPOUT)
    return knowledge, replace(plan, epochs=EPOCHS, architecture=architecture)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="holds streusle/, ewt/, parseme-en/ and so on")
    parser.add_argument("corpora", type=Path, help="the corpora folder of nltk_data")
    parser.add_argument("cache", type=Path, help="keeps the teacher and its output")
    parser.add_argument("output", type=Path, help="the model's folder")
    parser.add_argument("--bf16", action="store_true", help="if the processor has it")
    parser.add_argument("--workers", type=int, default=1, help="Ray Train workers")
    arguments = parser.parse_args()
    public, cache = PublicData(arguments.data, arguments.corpora), arguments.cache.absolute()
    cache.mkdir(parents=True, exist_ok=True)

    label_sentences(public, cache, bf16=arguments.bf16)
    fit = choose_fit(arguments.workers)
    print(fit_and_save(*make_plan(public, cache), arguments.output.absolute(), fit))
    write_table(public, arguments.output)


if __name__ == "__main__":
    main()

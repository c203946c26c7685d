"""Rebuilds the shipped English model from public data. See docs/model-card.md."""

import argparse
from dataclasses import replace
from pathlib import Path

import orjson
from public_data import PublicData
from taught_text import choose_sentences, label_sentences, read_taught
from teacher import Teacher

import setphrase
from setphrase.analysis.word_statistics import learn_statistics
from setphrase.api.training import fit_and_save
from setphrase.corpus.store.snapshot import Snapshot
from setphrase.models.identifier.training.dataset import Resources
from setphrase.models.identifier.training.network import WORD_DIMENSIONS
from setphrase.models.identifier.training.planning import from_scratch

EPOCHS = 14
DROPOUT = 0.2


def teach(public: PublicData, cache: Path, *, bf16: bool) -> Path:
    folder, weights = cache / "taught", cache / "teacher.safetensors"
    if not (folder / "complete").exists():
        folder.mkdir(parents=True, exist_ok=True)
        teacher = Teacher(public, bf16=bf16)
        if not weights.exists():
            teacher.fit(weights)
        teacher.load(weights)
        for name, gold in public.dev_sets().items():
            teacher.report(name, gold)
        label_sentences(teacher, choose_sentences(public), folder)
        (folder / "complete").touch()
    return folder


def scan_raw_text(public: PublicData, cache: Path) -> Snapshot:
    texts = [text for genre in public.raw_text.values() for text in genre]
    texts += [" ".join(sentence.words) for sentence in public.annotated("ewt/train.conllu")]
    (cache / "raw.jsonl").write_bytes(b"\n".join(orjson.dumps({"text": text}) for text in texts))
    setphrase.scan(cache / "raw.jsonl", cache / "raw.store", label=False, batch_size=200)
    return Snapshot.latest(cache / "raw.store")


def resources_of(public: PublicData, cache: Path):
    statistics, vectors = learn_statistics(scan_raw_text(public, cache), WORD_DIMENSIONS)
    resources = Resources(
        language="en",
        statistics=statistics,
        phrases=public.wordnet_phrases(),
        frame_grammar=Path(__file__).with_name("frames.txt").read_text(),
        lemmas=public.lemmas,
    )
    return resources, vectors


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="holds streusle/, ewt/, parseme-en/ and so on")
    parser.add_argument("corpora", type=Path, help="the corpora folder of nltk_data")
    parser.add_argument("cache", type=Path, help="keeps the teacher and its output")
    parser.add_argument("output", type=Path, help="the model's folder")
    parser.add_argument("--bf16", action="store_true", help="if the processor has it")
    arguments = parser.parse_args()
    public, cache = PublicData(arguments.data, arguments.corpora), arguments.cache.absolute()

    sentences = [
        *read_taught(teach(public, cache, bf16=arguments.bf16)),
        *public.annotated("streusle/train.conllulex"),
        *public.parseme()[0],
        *public.annotated("ewt/train.conllu"),
    ]
    dev = public.annotated("streusle/dev.conllulex")
    knowledge, plan = from_scratch(sentences, dev, *resources_of(public, cache))
    plan = replace(plan, epochs=EPOCHS, architecture=replace(plan.architecture, dropout=DROPOUT))
    print(fit_and_save(knowledge, plan, arguments.output.absolute()))


if __name__ == "__main__":
    main()

"""Compares encoders on STREUSLE alone: teacher_trial.py DATA CACHE ENCODER..."""

import sys
import time
from pathlib import Path

import numpy as np
from public_data import PublicData
from teacher import Teacher, tagging_report

EPOCHS = 3


def main(data: str, cache: str, *encoders: str) -> None:
    public = PublicData(Path(data), Path())
    train, dev_sets = public.annotated("streusle/train.conllulex"), public.dev_sets()
    for encoder in encoders:
        file = Path(cache) / encoder.replace("/", "-")
        if file.with_suffix(".npz").exists():
            continue
        teacher = Teacher(encoder, bf16=True)
        rate = 3e-5 if "large" in encoder else 1e-4 if "Modern" in encoder else 6e-5
        teacher.fit([(train, [])] * EPOCHS, file.with_suffix(".safetensors"), rate)
        began = time.process_time()
        scores = {name: teacher.scores([s.words for s in gold]) for name, gold in dev_sets.items()}
        speed = sum(map(len, scores.values())) / (time.process_time() - began)
        print(f"{encoder} labels {speed:.0f} words a second on a core")
        np.savez(file.with_suffix(".npz"), **scores)
    found = {e: np.load(Path(cache) / f"{e.replace('/', '-')}.npz") for e in encoders}
    for name, gold in dev_sets.items():
        for encoder, scores in found.items():
            print(f"{encoder} on {name}: {tagging_report(scores[name], gold)}")
        mean = np.mean([scores[name] for scores in found.values()], axis=0)
        print(f"Their ensemble on {name}: {tagging_report(mean, gold)}")


if __name__ == "__main__":
    main(*sys.argv[1:])

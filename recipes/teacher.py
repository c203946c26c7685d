"""A transformer that tags expressions and tells figurative uses from literal ones."""

import random
from collections.abc import Iterator, Sequence, Sized
from itertools import accumulate, chain
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from magpie import IdiomUse
from public_data import PublicData
from safetensors.torch import load_model, save_model
from torch import Tensor, nn
from tqdm import tqdm
from transformers import AutoModel, AutoTokenizer, get_linear_schedule_with_warmup

from setphrase.core.arrays import Floats, Ints, concatenated_ranges, lengths_of, offsets_of
from setphrase.corpus.kinds import TRAINED_KINDS
from setphrase.corpus.reading.annotated import AnnotatedSentence
from setphrase.models.identifier.decoder import DEFAULT_THRESHOLD, decode
from setphrase.models.identifier.scoring import score
from setphrase.models.identifier.tags import TAGS
from setphrase.models.identifier.training.targets import expression_loss, expression_targets

DEVICE = "cuda" if torch.cuda.is_available() else "cpu"
# A word's scores: its tags, its kinds, then the log-odds that an idiom through it is figurative.
KINDS_AT, USAGE_AT = len(TAGS), len(TAGS) + len(TRAINED_KINDS)
CONTEXT_WORDS, SCORED_PIECES = 12, 16_000
Words = Sequence[list[str]]


class Stage(NamedTuple):
    sentences: Sequence[AnnotatedSentence]
    uses: Sequence[IdiomUse]
    batch_words: int
    learning_rate: float


class Network(nn.Module):
    def __init__(self, encoder: str) -> None:
        super().__init__()
        self.tokeniser = AutoTokenizer.from_pretrained(encoder)
        self.encoder = AutoModel.from_pretrained(encoder, dtype=torch.float32)
        self.output = nn.Linear(self.encoder.config.hidden_size, USAGE_AT + 1)

    def pieces(self, sentences: Words) -> list[tuple[Ints, Ints]]:
        """For each sentence, its pieces and where each word's begin."""
        words = sorted({word for words in sentences for word in words})
        ids = self.tokeniser([f" {word}" for word in words], add_special_tokens=False).input_ids
        table = {word: own[:6] for word, own in zip(words, ids, strict=True)}
        start, end = self.tokeniser.cls_token_id, self.tokeniser.sep_token_id
        rows = ([table[word] for word in words] for words in sentences)
        return [
            (
                np.array([start, *chain(*row), end]),
                np.array([*accumulate(map(len, row), initial=1)][:-1]),
            )
            for row in rows
        ]

    def forward(self, pieces: Sequence[tuple[Ints, Ints]]) -> Tensor:
        """Scores at each word's first piece: (words of all sentences, scores)."""
        padding, width = self.tokeniser.pad_token_id, max(len(ids) for ids, _ in pieces)
        padded = np.full((len(pieces), width), padding)
        for row, (ids, _) in zip(padded, pieces, strict=True):
            row[: len(ids)] = ids
        ids = torch.from_numpy(padded).to(DEVICE)
        firsts = np.concatenate([row * width + own for row, (_, own) in enumerate(pieces)])
        states = self.encoder(ids, attention_mask=ids != padding)[0].flatten(0, 1)[firsts]
        with torch.autocast(DEVICE, enabled=False):
            return self.output(nn.functional.dropout(states.float(), 0.1, self.training))


def batches(sentences: Sequence[Sized], words: int, jitter: float = 0) -> Iterator[list[int]]:
    """Sentences of like length, so that little is padding."""
    order = sorted(
        range(len(sentences)), key=lambda i: len(sentences[i]) * (1 + jitter * random.random())
    )
    batch: list[int] = []
    for index in order:
        batch.append(index)
        if len(batch) * len(sentences[index]) >= words:
            yield batch
            batch = []
    if batch:
        yield batch


class Teacher:
    """bf16: several times as fast on a processor that has it, and far slower on any other."""

    def __init__(self, encoder: str, seed: int = 0, *, bf16: bool = False) -> None:
        self.precision = torch.autocast(DEVICE, torch.bfloat16, enabled=bf16 or DEVICE == "cuda")
        torch.manual_seed(seed)
        random.seed(seed)
        self.network = Network(encoder).to(DEVICE)
        self.network.encoder.get_input_embeddings().requires_grad_(False)

    def fit(self, stage: Stage) -> None:
        """One pass, in which the learning rate rises and then falls to nothing."""
        groups = [
            {"params": self.network.encoder.parameters(), "lr": stage.learning_rate},
            {"params": self.network.output.parameters(), "lr": 20 * stage.learning_rate},
        ]
        optimiser = torch.optim.AdamW(groups, betas=(0.9, 0.98), eps=1e-6, fused=True)
        steps = [
            [examples[index] for index in batch]
            for examples in (stage.sentences, stage.uses)
            for batch in batches([e.words for e in examples], stage.batch_words, jitter=0.15)
        ]
        schedule = get_linear_schedule_with_warmup(optimiser, len(steps) // 12, len(steps))
        self.network.train()
        for batch in tqdm(random.sample(steps, len(steps)), "Training a teacher", mininterval=60):
            (self._loss(batch) / stage.batch_words).backward()
            nn.utils.clip_grad_norm_(self.network.parameters(), 1.0, foreach=True)
            optimiser.step()
            schedule.step()
            optimiser.zero_grad()

    def _loss(self, batch: list) -> Tensor:
        sentences = [example.words for example in batch]
        with self.precision:
            scores = self.network(self.network.pieces(sentences))
        offsets = offsets_of(lengths_of(sentences))
        if isinstance(batch[0], AnnotatedSentence):
            targets = expression_targets(batch, knows_other_kinds=True)
            return expression_loss(
                scores[:, :KINDS_AT], scores[:, KINDS_AT:USAGE_AT], targets, offsets
            )
        means = np.zeros((len(batch), offsets[-1]), np.float32)
        for row, base, use in zip(means, offsets, batch, strict=False):
            row[base + np.array(use.members)] = 1 / len(use.members)
        logits = torch.from_numpy(means).to(DEVICE) @ scores[:, USAGE_AT]
        truth = scores.new_tensor([use.is_figurative for use in batch])
        return 3 * nn.functional.binary_cross_entropy_with_logits(logits, truth, reduction="sum")

    @torch.no_grad()
    def scores(self, sentences: Words) -> Floats:
        """(words of all sentences, scores)"""
        self.network.eval()
        pieces, offsets = self.network.pieces(sentences), offsets_of(lengths_of(sentences))
        scores = np.empty((offsets[-1], USAGE_AT + 1), np.float32)
        with self.precision:
            for batch in batches([ids for ids, _ in pieces], SCORED_PIECES):
                rows = concatenated_ranges(offsets[batch], np.diff(offsets)[batch])
                scores[rows] = self.network([pieces[index] for index in batch]).cpu().numpy()
        return scores


def tagging_report(scores: Floats, gold: Sequence[AnnotatedSentence]) -> str:
    offsets = offsets_of(lengths_of([sentence.words for sentence in gold]))
    found = decode(scores[:, :KINDS_AT], scores[:, KINDS_AT:USAGE_AT], offsets, DEFAULT_THRESHOLD)
    exact, link = score(gold, found.by_sentence(offsets))[:2]
    return f"exact F1 {exact.f1:.1f}, link F1 {link.f1:.1f}"


def curriculum(public: PublicData) -> list[Stage]:
    """It ends on STREUSLE, whose conventions the model-labelled sentences only imitate."""
    gold = public.annotated("streusle/train.conllulex")
    labelled = public.model_labelled("train") + public.model_written()
    verbal = [sentence for sentence in public.parseme()[0] if sentence.expressions]
    uses = [use.cropped(CONTEXT_WORDS) for use in public.idiom_uses("train") + public.judged_uses()]
    some = random.Random(0).sample
    return [
        Stage(3 * (gold + verbal) + 2 * labelled, uses, 4000, 3e-5),
        Stage(4 * gold + 2 * verbal + some(labelled, 2000), some(uses, 2500), 700, 1.5e-5),
    ]


def trained_teacher(
    public: PublicData, name: str, seed: int, cache: Path, *, bf16: bool
) -> Teacher:
    """An interrupted run goes on after its last stage."""
    teacher, stages = Teacher(name, seed, bf16=bf16), curriculum(public)
    files = [cache / f"teacher-{seed}-{number}.safetensors" for number in range(len(stages))]
    for stage, file in zip(stages, files, strict=True):
        if not file.exists():
            teacher.fit(stage)
            save_model(teacher.network, str(cache / "draft"))
            (cache / "draft").replace(file)
        load_model(teacher.network, file, device=DEVICE)
    return teacher

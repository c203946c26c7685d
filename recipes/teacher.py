"""A transformer that tags expressions and tells figurative uses from literal ones."""

import random
from collections import defaultdict
from collections.abc import Iterator, Sequence, Sized
from pathlib import Path

import numpy as np
import torch
from magpie import IdiomUse
from public_data import PublicData
from safetensors.torch import load_model, save_model
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence
from tqdm import tqdm
from transformers import AutoModel, AutoTokenizer, get_linear_schedule_with_warmup

from setphrase.core.arrays import Floats, lengths_of, offsets_of
from setphrase.corpus.kinds import TRAINED_KINDS
from setphrase.corpus.reading.annotated import AnnotatedSentence
from setphrase.models.identifier.decoder import DEFAULT_THRESHOLD, decode
from setphrase.models.identifier.scoring import score
from setphrase.models.identifier.tags import TAGS
from setphrase.models.identifier.training.targets import expression_loss, expression_targets

ENCODER = "FacebookAI/roberta-base"
BATCH_WORDS = 360
# What two cores can train on in half an hour.
LABELLED_SENTENCES, CONTEXT_WORDS = 6500, 9
# The share of layers, from the bottom, that stays as it was pretrained.
FROZEN = 1 / 3
DEVICE = "cuda" if torch.cuda.is_available() else "cpu"
# A word's scores: its tags, its kinds, then the log-odds that an idiom through it is figurative.
KINDS_AT, USAGE_AT = len(TAGS), len(TAGS) + len(TRAINED_KINDS)
Words = Sequence[list[str]]
Stage = tuple[Sequence[AnnotatedSentence], Sequence[IdiomUse]]


class Network(nn.Module):
    def __init__(self, encoder: str) -> None:
        super().__init__()
        self.tokeniser = AutoTokenizer.from_pretrained(encoder)
        self.encoder = AutoModel.from_pretrained(encoder)
        self.output = nn.Linear(self.encoder.config.hidden_size, USAGE_AT + 1)

    def pieces(self, sentences: Words) -> list[list[list[int]]]:
        """For each sentence, each word's pieces."""
        words = sorted({word for words in sentences for word in words})
        ids = self.tokeniser([f" {word}" for word in words], add_special_tokens=False).input_ids
        table = dict(zip(words, ids, strict=True))
        return [[table[word][:6] for word in words] for words in sentences]

    def forward(self, sentences: Words) -> Tensor:
        """Scores at each word's first piece: (words of all sentences, scores)."""
        start, end = self.tokeniser.cls_token_id, self.tokeniser.sep_token_id
        pieces = self.pieces(sentences)
        rows = [torch.tensor([start, *(p for word in row for p in word), end]) for row in pieces]
        ids = pad_sequence(rows, True, self.tokeniser.pad_token_id).to(DEVICE)
        states = self.encoder(ids, attention_mask=ids != self.tokeniser.pad_token_id)[0]
        firsts = [
            number * ids.shape[1] + 1 + offsets_of(lengths_of(row))[:-1]
            for number, row in enumerate(pieces)
        ]
        states = states.flatten(0, 1)[np.concatenate(firsts)]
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

    def __init__(self, encoder: str = ENCODER, *, bf16: bool = False) -> None:
        self.precision = torch.autocast(DEVICE, torch.bfloat16, enabled=bf16)
        torch.manual_seed(0)
        self.network = Network(encoder).to(DEVICE)

    def fit(self, stages: Sequence[Stage], weights: Path, learning_rate: float = 6e-5) -> None:
        """A pass over each stage in turn. An interrupted run goes on after its last stage."""
        random.seed(0)
        encoder = self.network.encoder.requires_grad_(False)
        layers = next(m for m in encoder.modules() if isinstance(m, nn.ModuleList))
        trained = layers[round(FROZEN * len(layers)) :].requires_grad_(True)
        groups = [
            {"params": trained.parameters(), "lr": learning_rate},
            {"params": self.network.output.parameters(), "lr": 1e-3},
        ]
        optimiser = torch.optim.AdamW(groups, fused=True)
        passes = [self._shuffled(stage) for stage in stages]
        steps = sum(map(len, passes))
        schedule = get_linear_schedule_with_warmup(optimiser, steps // 20, steps)
        checkpoint, done = weights.with_suffix(".checkpoint"), 0
        if checkpoint.exists():
            done, *states = torch.load(checkpoint, DEVICE, weights_only=True)
            for part, state in zip((self.network, optimiser, schedule), states, strict=True):
                part.load_state_dict(state)
        self.network.train()
        for number, batches_of_stage in enumerate(passes[done:], done + 1):
            for batch in tqdm(batches_of_stage, f"Stage {number}", mininterval=60):
                (self._loss(batch) / BATCH_WORDS).backward()
                nn.utils.clip_grad_norm_(self.network.parameters(), 1.0, foreach=True)
                optimiser.step()
                schedule.step()
                optimiser.zero_grad()
            states = [part.state_dict() for part in (self.network, optimiser, schedule)]
            torch.save([number, *states], weights.with_suffix(".draft"))
            weights.with_suffix(".draft").replace(checkpoint)
        save_model(self.network, str(weights))
        checkpoint.unlink()

    def _shuffled(self, stage: Stage) -> list[list]:
        found = [
            [examples[index] for index in batch]
            for examples in stage
            for batch in batches([e.words for e in examples], BATCH_WORDS, jitter=0.15)
        ]
        return random.sample(found, len(found))

    def _loss(self, batch: list) -> Tensor:
        sentences = [example.words for example in batch]
        with self.precision:
            scores = self.network(sentences)
        offsets = offsets_of(lengths_of(sentences))
        if isinstance(batch[0], AnnotatedSentence):
            targets = expression_targets(batch, knows_other_kinds=True)
            return expression_loss(
                scores[:, :KINDS_AT], scores[:, KINDS_AT:USAGE_AT], targets, offsets
            )
        logits = [
            scores[base + np.array(use.members), USAGE_AT].mean()
            for base, use in zip(offsets, batch, strict=False)
        ]
        truth = scores.new_tensor([use.is_figurative for use in batch])
        return 3 * nn.functional.binary_cross_entropy_with_logits(
            torch.stack(logits), truth, reduction="sum"
        )

    def load(self, weights: Path) -> None:
        load_model(self.network, weights)

    @torch.no_grad()
    def scores(self, sentences: Words) -> Floats:
        """(words of all sentences, scores)"""
        self.network.eval()
        rows = {}
        pieces = [[p for word in row for p in word] for row in self.network.pieces(sentences)]
        with self.precision:
            for batch in batches(pieces, 1000):
                words = [sentences[index] for index in batch]
                scores = np.split(self.network(words).cpu().numpy(), np.cumsum(lengths_of(words)))
                rows.update(zip(batch, scores, strict=False))
        return np.concatenate([rows[index] for index in range(len(sentences))])


def tagging_report(scores: Floats, gold: Sequence[AnnotatedSentence]) -> str:
    offsets = offsets_of(lengths_of([sentence.words for sentence in gold]))
    found = decode(scores[:, :KINDS_AT], scores[:, KINDS_AT:USAGE_AT], offsets, DEFAULT_THRESHOLD)
    exact, link = score(gold, found.by_sentence(offsets))[:2]
    return f"exact F1 {exact.f1:.1f}, link F1 {link.f1:.1f}"


def curriculum(public: PublicData) -> list[Stage]:
    """It ends on STREUSLE, whose conventions the model-labelled sentences only imitate."""
    gold = public.annotated("streusle/train.conllulex")
    labelled = public.model_labelled("train")[:LABELLED_SENTENCES]
    verbal = [sentence for sentence in public.parseme()[0] if sentence.expressions]
    uses, alike = public.idiom_uses("train"), defaultdict(list)
    for use in random.Random(0).sample(uses, len(uses)):
        alike[use.idiom, use.is_figurative].append(use.cropped(CONTEXT_WORDS))
    # A few of each idiom, so that it learns to read context and not the idiom's name.
    parts = (slice(0, 3), slice(3, 6), slice(6, 7))
    first, second, last = ([use for own in alike.values() for use in own[part]] for part in parts)
    return [(gold + labelled + verbal, first), (gold + labelled, second), (gold, last)]


def trained_teacher(public: PublicData, cache: Path, *, bf16: bool) -> Teacher:
    teacher, weights = Teacher(bf16=bf16), cache / "teacher.safetensors"
    if not weights.exists():
        teacher.fit(curriculum(public), weights)
    teacher.load(weights)
    return teacher

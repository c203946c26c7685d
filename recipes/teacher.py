"""A RoBERTa tagger that also sees lexicon matches. It labels raw text for the small model."""

import random
from collections.abc import Iterator, Sequence, Sized
from pathlib import Path

import numpy as np
import torch
from public_data import PublicData
from safetensors.torch import load_model, save_model
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence
from tqdm import tqdm
from transformers import AutoModel, AutoTokenizer, get_linear_schedule_with_warmup

from setphrase.corpus.arrays import Floats, concatenated_ranges, lengths_of, offsets_of
from setphrase.corpus.kinds import TRAINED_KINDS
from setphrase.corpus.reading.annotated import AnnotatedSentence
from setphrase.corpus.tokens.batch import Tokens
from setphrase.models.identifier.decoder import decode
from setphrase.models.identifier.inference import lexicon_features
from setphrase.models.identifier.lexicon import ROLES
from setphrase.models.identifier.scoring import score
from setphrase.models.identifier.tags import TAGS
from setphrase.models.training.lexicons import (
    Attestations,
    join_channels,
    listed_channel,
    phrase_words,
)
from setphrase.models.training.targets import expression_loss, expression_targets

ENCODER = "FacebookAI/roberta-base"
EPOCHS = 5
BATCH_WORDS = 260
FROZEN_LAYERS = 2
# Lexicon matches enter below this layer, so that attention can weigh them in context.
LEXICON_LAYER = 8
THRESHOLD = 0.35
DEVICE = "cuda" if torch.cuda.is_available() else "cpu"
Words = Sequence[list[str]]


class Tagger(nn.Module):
    def __init__(self, features: int, *, sees_matches: bool) -> None:
        super().__init__()
        self.sees_matches = sees_matches
        self.tokeniser = AutoTokenizer.from_pretrained(ENCODER, add_prefix_space=True)
        self.encoder = AutoModel.from_pretrained(ENCODER, add_pooling_layer=False)
        width = self.encoder.config.hidden_size
        self.lexicon = nn.Linear(features, width, bias=False)
        self.shortcut = nn.Linear(features, len(TAGS), bias=False)
        self.output = nn.Sequential(
            nn.Dropout(0.1), nn.Linear(width, len(TAGS) + len(TRAINED_KINDS))
        )

    def forward(self, sentences: Words, features: list[Tensor]) -> Tensor:
        """Tag scores, then kind scores, at each word's first piece: (batch, words, scores)."""
        pieces = self.tokeniser(
            list(sentences), is_split_into_words=True, padding=True, return_tensors="pt"
        )
        firsts = []
        for row, words in enumerate(sentences):
            owners = pieces.word_ids(row)
            firsts.append(torch.tensor([owners.index(word) for word in range(len(words))]))
        device = self.lexicon.weight.device
        matches = pad_sequence(features, batch_first=True).to(device) * self.sees_matches
        states = self.encoder.embeddings(input_ids=pieces.input_ids.to(device))
        places = pad_sequence(firsts, batch_first=True).to(device)
        places = places.unsqueeze(2).expand(-1, -1, states.shape[2])
        mask = pieces.attention_mask.to(device).bool()[:, None, None, :]
        for depth, layer in enumerate(self.encoder.encoder.layer):
            if depth == LEXICON_LAYER:
                states = states.scatter_add(1, places, self.lexicon(matches).to(states))
            states = layer(states, mask)
        with torch.autocast(DEVICE, enabled=False):
            scores = self.output(states.gather(1, places).float())
            return scores + nn.functional.pad(self.shortcut(matches), (0, len(TRAINED_KINDS)))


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


def by_sentence(values: np.ndarray, sentences: Words) -> list[Tensor]:
    return list(torch.from_numpy(values).split([len(words) for words in sentences]))


class Teacher:
    """plain: the baseline, which learns from STREUSLE alone and sees no lexicon.

    bf16: several times as fast on a processor that has it, and far slower on one that doesn't.
    """

    def __init__(self, public: PublicData, *, plain: bool = False, bf16: bool = False) -> None:
        self.precision = torch.autocast(DEVICE, torch.bfloat16, enabled=bf16)
        self.lemmas = public.lemmas
        verbal = [sentence for sentence in public.parseme()[0] if sentence.expressions]
        self.gold = public.annotated("streusle/train.conllulex") + ([] if plain else verbal)
        self.dev = public.annotated("streusle/dev.conllulex")
        self.lists = [
            listed_channel(phrase_words(public.wordnet_phrases(), "en"), self.lemmas),
            listed_channel(phrase_words(public.wiktionary_idioms(), "en"), self.lemmas),
            Attestations(public.semcor(), self.lemmas).channel(),
        ]
        self.attested = Attestations(self.gold, self.lemmas)
        self.lexicon = join_channels([*self.lists, self.attested.channel()])
        torch.manual_seed(0)
        self.tagger = Tagger(ROLES * (len(self.lists) + 1), sees_matches=not plain)
        self.tagger.to(DEVICE)

    def fit(self, weights: Path) -> None:
        random.seed(0)
        tagger, sentences = self.tagger, [sentence.words for sentence in self.gold]
        matches = self.attested.held_out_features([*self.lists, {}], len(self.lists))
        features, targets = by_sentence(matches, sentences), expression_targets(self.gold)
        lengths = lengths_of(sentences)
        starts = offsets_of(lengths)
        tagger.encoder.embeddings.requires_grad_(False)
        tagger.encoder.encoder.layer[:FROZEN_LAYERS].requires_grad_(False)
        heads = nn.ModuleList([tagger.lexicon, tagger.shortcut, tagger.output])
        groups = [
            {"params": tagger.encoder.encoder.layer[FROZEN_LAYERS:].parameters(), "lr": 5e-5},
            {"params": heads.parameters(), "lr": 1e-3},
        ]
        optimiser = torch.optim.AdamW(groups, fused=True)
        epochs = [list(batches(sentences, BATCH_WORDS, jitter=0.15)) for _ in range(EPOCHS)]
        steps = sum(map(len, epochs))
        schedule = get_linear_schedule_with_warmup(optimiser, steps // 15, steps)
        for epoch in epochs:
            tagger.train()
            for batch in tqdm(random.sample(epoch, len(epoch)), mininterval=30):
                with self.precision:
                    rows = tagger([sentences[i] for i in batch], [features[i] for i in batch])
                scores = torch.cat([row[: lengths[i]] for i, row in zip(batch, rows, strict=True)])
                wanted = targets.at(concatenated_ranges(starts[batch], lengths[batch]))
                tags, kinds = scores[:, : len(TAGS)], scores[:, len(TAGS) :]
                loss = expression_loss(tags, kinds, wanted, offsets_of(lengths[batch]))
                (loss / BATCH_WORDS).backward()
                nn.utils.clip_grad_norm_(tagger.parameters(), 1.0, foreach=True)
                optimiser.step()
                schedule.step()
                optimiser.zero_grad()
            self.report("STREUSLE dev", self.dev)
        save_model(tagger, str(weights))

    def load(self, weights: Path) -> None:
        load_model(self.tagger, weights)

    @torch.no_grad()
    def scores(self, sentences: Words) -> Floats:
        """Tag scores, then kind scores: (words of all sentences, scores)."""
        self.tagger.eval()
        matches = lexicon_features(Tokens.from_words(sentences), self.lexicon, self.lemmas)
        features = by_sentence(matches, sentences)
        rows = {}
        pieces = self.tagger.tokeniser(list(sentences), is_split_into_words=True).input_ids
        with self.precision:
            for batch in batches(pieces, 1000):
                scores = self.tagger([sentences[i] for i in batch], [features[i] for i in batch])
                for index, row in zip(batch, scores.cpu().numpy(), strict=True):
                    rows[index] = row[: len(sentences[index])]
        return np.concatenate([rows[index] for index in range(len(sentences))])

    def report(self, name: str, gold: list[AnnotatedSentence]) -> None:
        sentences = [sentence.words for sentence in gold]
        scores, offsets = self.scores(sentences), offsets_of(lengths_of(sentences))
        found = decode(scores[:, : len(TAGS)], scores[:, len(TAGS) :], offsets, THRESHOLD)
        exact, link = score(gold, found.by_sentence(offsets))[:2]
        print(f"Teacher on {name}: exact F1 {exact.f1:.1f}, link F1 {link.f1:.1f}", flush=True)

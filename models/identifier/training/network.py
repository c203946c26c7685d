"""The identifier of Meng et al. (2022): late-fused Bi-LSTMs, then GCNs over two graphs."""

from dataclasses import dataclass
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch_geometric.nn import DenseGCNConv

from setphrase.corpus.kinds import TRAINED_KINDS
from setphrase.models.identifier.features import MI_REACH, SPELLING_BUCKETS, UNKNOWN_WORD
from setphrase.models.identifier.syntax import POS_TAGS
from setphrase.models.identifier.tags import TAGS

WORD_DIMENSIONS = 96
_POS_DIMENSIONS, _WORD_UNITS, _POS_UNITS = 16, 112, 24
_NODE_DIMENSIONS, _GRAPH_DIMENSIONS, _ARC_DIMENSIONS = 128, 48, 32
# Heads farther off than this share one learned distance score.
_FARTHEST = 12


@dataclass(frozen=True, kw_only=True)
class Architecture:
    words: int
    match_features: int
    # Tags and heads are inputs, from a spaCy pipeline, instead of the network's own predictions.
    given_syntax: bool = False
    mi_graph: bool = True
    dependency_graph: bool = True
    late_fusion: bool = True
    dropout: float = 0.3


class Scores(NamedTuple):
    """Each is (batch, length, classes); a head's class is its place in the sentence."""

    tags: Tensor
    kinds: Tensor
    pos: Tensor
    heads: Tensor


def _bilstm(inputs: int, units: int) -> nn.LSTM:
    return nn.LSTM(inputs, units, batch_first=True, bidirectional=True)


class HeadScorer(nn.Module):
    """score(i → j) = dependent(i) · head(j) + bias(j - i). The root points at itself."""

    def __init__(self, inputs: int) -> None:
        super().__init__()
        self.roles = nn.Linear(inputs, 2 * _ARC_DIMENSIONS)
        self.distance = nn.Embedding(2 * _FARTHEST + 1, 1)
        nn.init.zeros_(self.distance.weight)

    def forward(self, states: Tensor, distances: Tensor) -> Tensor:
        dependents, heads = self.roles(states).split(_ARC_DIMENSIONS, 2)
        bias: Tensor = self.distance(distances.clamp(-_FARTHEST, _FARTHEST) + _FARTHEST)[..., 0]
        return bias + torch.bmm(dependents, heads.transpose(1, 2))


class GraphLayer(nn.Module):
    """X' = σ(D̃^-½ Ã D̃^-½ X W), where Ã = A + Aᵀ + I (the paper's equation 15)."""

    def __init__(self) -> None:
        super().__init__()
        self.convolution = DenseGCNConv(_NODE_DIMENSIONS, _GRAPH_DIMENSIONS)

    def forward(self, nodes: Tensor, arcs: Tensor, distances: Tensor) -> Tensor:
        adjacency = torch.where(distances == 0, 1.0, arcs + arcs.transpose(1, 2))
        return torch.relu(self.convolution(nodes, adjacency, add_loop=False))


class Identifier(nn.Module):
    def __init__(self, architecture: Architecture) -> None:
        super().__init__()
        self.architecture = architecture
        self.words = nn.Embedding(architecture.words, WORD_DIMENSIONS)
        self.spellings = nn.Embedding(SPELLING_BUCKETS, WORD_DIMENSIONS)
        nn.init.normal_(self.spellings.weight, std=0.02)
        self.matches = nn.Linear(architecture.match_features, WORD_DIMENSIONS, bias=False)
        self.pos_embedding = nn.Linear(len(POS_TAGS), _POS_DIMENSIONS, bias=False)
        self.word_lstm = _bilstm(WORD_DIMENSIONS, _WORD_UNITS)
        fused = 2 * (_WORD_UNITS + _POS_UNITS)
        if architecture.late_fusion:
            self.pos_lstm = _bilstm(_POS_DIMENSIONS, _POS_UNITS)
        else:
            self.fused_lstm = _bilstm(WORD_DIMENSIONS + _POS_DIMENSIONS, fused // 2)
        self.nodes = nn.Linear(fused + architecture.match_features, _NODE_DIMENSIONS)
        if not architecture.given_syntax:
            self.pos_scorer = nn.Linear(2 * _WORD_UNITS, len(POS_TAGS))
            self.head_scorer = HeadScorer(_NODE_DIMENSIONS)
        self.mi_layer = GraphLayer() if architecture.mi_graph else None
        self.dependency_layer = GraphLayer() if architecture.dependency_graph else None
        graphs = architecture.mi_graph + architecture.dependency_graph
        self.output = nn.Sequential(
            nn.Linear(_NODE_DIMENSIONS + graphs * _GRAPH_DIMENSIONS, _NODE_DIMENSIONS),
            nn.ReLU(),
            nn.Linear(_NODE_DIMENSIONS, len(TAGS) + len(TRAINED_KINDS)),
        )

    def _drop(self, values: Tensor) -> Tensor:
        """The same units throughout a sentence, which costs far fewer random numbers."""
        if not self.training:
            return values
        mask = values.new_ones(len(values), 1, values.shape[2])
        return values * nn.functional.dropout(mask, self.architecture.dropout)

    def forward(
        self,
        words: Tensor,
        spellings: Tensor,
        matches: Tensor,
        associations: Tensor,
        syntax: Tensor,
    ) -> Scores:
        """The arguments are `Features` of sentences of one length: (batch, length, ...)."""
        if self.training:
            # The unknown word's vector learns only if known words sometimes hide behind it.
            is_hidden = torch.rand(words.shape, device=words.device) < self.architecture.dropout / 4
            words = words.masked_fill(is_hidden, UNKNOWN_WORD)
        places = torch.arange(words.shape[1], device=words.device)
        distances = places[None, :] - places[:, None]

        embedded = self._drop(self.words(words) + self.spellings(spellings).sum(2))
        embedded = embedded + self.matches(matches)
        word_states = self._drop(self.word_lstm(embedded)[0])
        if self.architecture.given_syntax:
            tag_ids = torch.arange(len(POS_TAGS), device=words.device)
            pos = pos_scores = (syntax[..., :1] == tag_ids).float()
        else:
            pos_scores = self.pos_scorer(word_states)
            pos = pos_scores.softmax(2)
        if self.architecture.late_fusion:
            states = torch.cat([word_states, self.pos_lstm(self.pos_embedding(pos))[0]], 2)
        else:
            states = self._drop(
                self.fused_lstm(torch.cat([embedded, self.pos_embedding(pos)], 2))[0]
            )
        nodes = torch.relu(self.nodes(torch.cat([states, matches], 2)))

        if self.architecture.given_syntax:
            arcs = head_scores = (syntax[..., 1:] == distances).float()
        else:
            head_scores = self.head_scorer(nodes, distances)
            arcs = head_scores.softmax(2)
        views = [nodes]
        if self.mi_layer is not None:
            steps = torch.arange(1, MI_REACH + 1, device=words.device)
            # Spreads each token's band of associations along its row of the adjacency matrix.
            spread = (distances[:, None, :] == steps[None, :, None]).float()
            edges = torch.bmm(associations.transpose(0, 1), spread).transpose(0, 1)
            views.append(self.mi_layer(nodes, edges, distances))
        if self.dependency_layer is not None:
            views.append(self.dependency_layer(nodes, arcs, distances))
        scores = self.output(self._drop(torch.cat(views, 2)))
        return Scores(scores[..., : len(TAGS)], scores[..., len(TAGS) :], pos_scores, head_scores)


class Predictor(nn.Module):
    """What labelling needs of an identifier: tag scores, kind scores and parts of speech."""

    def __init__(self, identifier: Identifier) -> None:
        super().__init__()
        self.identifier = identifier

    def forward(self, *features: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        scores = self.identifier(*features)
        return scores.tags, scores.kinds, scores.pos.argmax(2)

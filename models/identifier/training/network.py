"""The identifier of Meng et al. (2022): late-fused Bi-LSTMs, then GCNs over two graphs."""

from dataclasses import dataclass
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch_geometric.nn import DenseGCNConv

from setphrase.corpus.kinds import TRAINED_KINDS
from setphrase.corpus.syntax import POS_TAGS, RELATIONS
from setphrase.models.identifier.features import MI_REACH, SPELLING_BUCKETS, UNKNOWN_WORD
from setphrase.models.identifier.inference import STATE_DIMENSIONS, TOKEN_DIMENSIONS
from setphrase.models.identifier.scorer_inputs import ASSOCIATION, FACTS, GROUPS, LINKED, PATH_SIZE
from setphrase.models.identifier.tags import TAGS

WORD_DIMENSIONS = 96
_POS_DIMENSIONS, _WORD_UNITS, _POS_UNITS = 16, 112, 24
_NODE_DIMENSIONS, _GRAPH_DIMENSIONS, _ARC_DIMENSIONS = 128, 48, 32
_RELATION_DIMENSIONS, _SCORER_UNITS = 64, 96
# Most entries are met only a few times in training, so their vectors must move quickly.
_ENTRY_SCALE, _ENTRY_DROPOUT = 3.0, 0.2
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
    # Whether it labels its dependencies, and the size of the phrasicon whose candidates it judges.
    relations: bool = False
    entries: int = 0


class Scores(NamedTuple):
    """Each is (batch, length, classes); a head's class is its place in the sentence."""

    tags: Tensor
    kinds: Tensor
    pos: Tensor
    heads: Tensor
    relations: Tensor | None
    # What the candidate scorer pools.
    states: Tensor | None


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


class RelationScorer(nn.Module):
    """Labels each word's arc, from its own state and the expected state of its head."""

    def __init__(self) -> None:
        super().__init__()
        self.roles = nn.Linear(_NODE_DIMENSIONS, 2 * _RELATION_DIMENSIONS)
        self.output = nn.Linear(_RELATION_DIMENSIONS, len(RELATIONS))

    def forward(self, nodes: Tensor, arcs: Tensor) -> Tensor:
        dependents, heads = self.roles(nodes).split(_RELATION_DIMENSIONS, 2)
        scores: Tensor = self.output(torch.relu(dependents + torch.bmm(arcs, heads)))
        return scores


class CandidateScorer(nn.Module):
    """The log-odds that a candidate is a use of its entry.

    States are max-pooled over its words and over the dependency path between them (Zhang, Qi and
    Manning 2018). The entry's vector, times the sentence's, tells literal topics from others.
    """

    def __init__(self, architecture: Architecture) -> None:
        super().__init__()
        topics = STATE_DIMENSIONS - TOKEN_DIMENSIONS
        self.entries = nn.Embedding(architecture.entries, 2 * topics)
        nn.init.zeros_(self.entries.weight)
        self.hidden = nn.Linear(len(GROUPS) * TOKEN_DIMENSIONS + 3 * topics + FACTS, _SCORER_UNITS)
        self.output = nn.Linear(_SCORER_UNITS, 1)
        # An ablation must lose what a graph tells the scorer too.
        self._hides_paths = not architecture.dependency_graph
        self._hidden_facts = [LINKED, PATH_SIZE] * self._hides_paths
        self._hidden_facts += [ASSOCIATION] * (not architecture.mi_graph)

    def forward(self, states: Tensor, places: Tensor, entries: Tensor, facts: Tensor) -> Tensor:
        gathered = nn.functional.embedding(places, states[:, :TOKEN_DIMENSIONS])
        pooled = [group.amax(1) for group in torch.split(gathered, list(GROUPS), 1)]
        if self._hidden_facts:
            pooled[1] = pooled[1] * (not self._hides_paths)
            facts = facts.index_fill(1, places.new_tensor(self._hidden_facts), 0)
        vectors = _ENTRY_SCALE * self.entries(entries)
        if self.training:
            # So that it can also judge an entry of which it has seen no use.
            vectors = vectors * (torch.rand(len(entries), 1, device=facts.device) > _ENTRY_DROPOUT)
        own, by_topic = vectors.split(STATE_DIMENSIONS - TOKEN_DIMENSIONS, 1)
        topic = nn.functional.embedding(places[:, 0], states[:, TOKEN_DIMENSIONS:])
        hidden = torch.relu(
            self.hidden(torch.cat([*pooled, topic, own, by_topic * topic, facts], 1))
        )
        scores: Tensor = self.output(hidden)[:, 0] + (by_topic * topic).sum(1) + own[:, 0]
        return scores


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

        self.relation_scorer = RelationScorer() if architecture.relations else None
        if architecture.entries:
            self.token_states = nn.Linear(_NODE_DIMENSIONS, TOKEN_DIMENSIONS)
            # A word's weight in its sentence, and its share of the topic.
            self.topics = nn.Linear(WORD_DIMENSIONS, 1 + STATE_DIMENSIONS - TOKEN_DIMENSIONS)
            self.candidate_scorer = CandidateScorer(architecture)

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

        vectors = self._drop(self.words(words) + self.spellings(spellings).sum(2))
        embedded = vectors + self.matches(matches)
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
        hidden = self.output[:2](self._drop(torch.cat(views, 2)))
        tags, kinds = self.output[2](hidden).split([len(TAGS), len(TRAINED_KINDS)], 2)
        relations = self.relation_scorer(nodes, arcs) if self.relation_scorer else None
        return Scores(
            tags, kinds, pos_scores, head_scores, relations, self._states(hidden, vectors)
        )

    def _states(self, hidden: Tensor, vectors: Tensor) -> Tensor | None:
        if not self.architecture.entries:
            return None
        weights, topics = self.topics(vectors).split([1, STATE_DIMENSIONS - TOKEN_DIMENSIONS], 2)
        topic = torch.tanh((weights.softmax(1) * topics).sum(1, keepdim=True))
        return torch.cat([torch.relu(self.token_states(hidden)), topic.expand_as(topics)], 2)


class Predictor(nn.Module):
    """What labelling needs of an identifier: as many of `Outputs` as it has."""

    def __init__(self, identifier: Identifier) -> None:
        super().__init__()
        self.identifier = identifier

    def forward(self, *features: Tensor) -> tuple[Tensor, ...]:
        tags, kinds, pos, heads, relations, states = self.identifier(*features)
        if relations is None:
            return tags, kinds, pos.argmax(2)
        outputs = tags, kinds, pos.argmax(2), heads, relations.argmax(2)
        return outputs if states is None else (*outputs, states)


class CandidatePredictor(Predictor):
    """Each candidate's probability."""

    def forward(self, *inputs: Tensor) -> tuple[Tensor, ...]:
        return (torch.sigmoid(self.identifier.candidate_scorer(*inputs)),)

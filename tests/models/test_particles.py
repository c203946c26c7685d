"""Each expected figure was worked out from the paper's equations."""

import math
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pytest
from files import ROOT
from scipy.spatial.distance import pdist

import setphrase
from setphrase.corpus.store.snapshot import Snapshot
from setphrase.models.embeddings.particles import Particles
from setphrase.models.embeddings.physics import COUNT, FLAW, NO_FOLLOWER, Constants

SLIDE = 2**2 / (2 * 0.1 * 9.8)


def placed(*positions, masses=None):
    words = pa.array([f"w{n:03}" for n in range(len(positions))])
    particles = Particles.none().with_words(words, Constants(), 0)
    masses = np.array(masses or [1] * len(positions), np.float32)
    return replace(particles, positions=np.array(positions, np.float32), masses=masses)


def after(particles, *bigrams, **constants):
    firsts, seconds = np.array(bigrams, np.int32).T.copy()
    return particles.after_bigrams(firsts, seconds, Constants(**constants))


def linked(particles, leader, follower, count=1, flaw=0.01):
    place = list(particles.chains[leader]).index(NO_FOLLOWER)
    particles.chains[leader, place], particles.links[leader, place] = follower, (count, flaw)
    return particles


def test_the_second_word_slides_toward_the_first():
    moved = after(placed((0, 0), (6, 8)), (0, 1))
    assert moved.positions.ravel() == pytest.approx([0, 0, 6 - 0.6 * SLIDE, 8 - 0.8 * SLIDE])
    assert (moved.chains[0, 0], moved.links[0, 0, COUNT]) == (1, 1)


def test_it_stops_at_any_repulsion_radius():
    assert after(placed((0, 0), (2, 0)), (0, 1)).positions[1] == pytest.approx([1, 0], abs=0.003)
    passing = after(placed((0, 0), (10, 0), (8, 0.6)), (0, 1))
    assert passing.positions[1] == pytest.approx([8.8, 0], abs=0.003)


def test_a_taut_chain_shares_momentum_and_a_slack_one_does_not():
    particles = placed((-9, 0), (0, 0), (0, 30), (0, -19), (0, 60), masses=[1, 3, 1, 5, 2])
    moved = after(linked(linked(linked(particles, 1, 2), 1, 3), 2, 4), (0, 1))
    # 3 × 2 = (1 + 3) × 1.5, and then 1 × 1.5 = (2 + 1) × 0.5.
    assert moved.velocities == pytest.approx([0, 1.5, 0.5, 0, 0.5])
    distances = np.linalg.norm(moved.positions - particles.positions, axis=1)
    assert distances == pytest.approx(moved.velocities**2 / 1.96, abs=1e-4)
    assert moved.convergence() == ([1], [1.5])


def test_a_pull_grows_a_flaw_until_the_link_breaks():
    particles = linked(placed((-50, 0), (0, 0), (0, 90), masses=[1, 3, 1]), 1, 2, count=2, flaw=0.1)
    stress = 3 * 1.5 * math.sqrt(math.pi * 0.05) * 0.1 / 0.4
    once = after(particles, (0, 1), lg_c=-1.0, exponent=2.0)
    assert once.links[1, 0, FLAW] == pytest.approx(0.1 + 2 * 0.1 * stress**2)
    assert once.chains[1, 0] == 2
    assert after(particles, (0, 1), lg_c=1.0).chains[1, 0] == NO_FOLLOWER


def test_frequent_links_outlive_rare_ones():
    particles = placed((0, 0), (5, 0), (0, 900), (0, -900), masses=[1, 300, 1, 1])
    particles = linked(linked(particles, 1, 2, count=1), 1, 3, count=20)
    assert list(after(particles, *[(0, 1)] * 350).chains[1, :2]) == [NO_FOLLOWER, 3]


def test_mass_by_sampling_period():
    first = after(placed((0, 0), (50, 0)), *[(0, 1)] * 6, period=4)
    assert first.masses[1] == 1 + 0 / 2 + 4 / 2
    second = after(first, (1, 0), (0, 1), period=4)
    assert list(second.masses) == [1 + 0 / 2 + 1 / 2, 1 + 2 / 2 + 3 / 2]


@pytest.mark.parametrize("seed", range(3))
def test_no_two_particles_overlap_after_moving_and_merging(seed):
    random = np.random.default_rng(seed)
    start = Particles.none().with_words(pa.array(map(str, range(400))), Constants(), seed)
    shards = [after(start, *random.zipf(1.2, (30_000, 2)) % 400) for _ in range(3)]
    for shard in shards:
        shard.counts[:] = random.integers(0, 5, 400)
    merged = start.merged(shards)
    assert merged.positions.std() < start.positions.std()
    assert all(pdist(state.positions).min() >= 1 for state in (start, *shards, merged))


def test_the_lightest_particles_leave_with_their_links():
    particles = placed((0, 0), (5, 0), (9, 0), masses=[2, 1, 3])
    kept = linked(linked(particles, 0, 1), 0, 2).bounded(2)
    assert kept.words.to_pylist() == ["w000", "w002"]
    assert list(kept.chains[0, :2]) == [NO_FOLLOWER, 1]


def test_a_seed_fixes_the_result(store_of):
    store = store_of([path.read_text() for path in ROOT.glob("examples/*/*")])
    once, again, other = (store.embed(method="particles", seed=seed) for seed in (1, 1, 2))
    assert once == again != other


def test_a_scan_moves_particles_once_whatever_interrupts_it(tmp_path, monkeypatch):
    def scan(name, *folders, **options):
        inputs = [ROOT / "examples" / folder for folder in folders]
        setphrase.scan(inputs, tmp_path / name, label=False, batch_size=0.001, **options)
        return setphrase.Store(tmp_path / name).embed(method="particles", min_count=1)

    scan("calm", "news", embed=True)
    expected = scan("calm", "news", "email")
    assert all(s.embedded for s in Snapshot.latest(tmp_path / "calm").manifest.segments)
    words = setphrase.Store(tmp_path / "calm").words()
    assert expected.select(["phrase", "count"]).columns == words.select(["word", "count"]).columns

    scan("troubled", "news", embed=True)
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr("setphrase.pipeline.particles._move", lambda *_: 1 / 0)
        scan("troubled", "email")
    assert scan("troubled", "news", "email") == scan("troubled", "email") == expected

import math
import random

import numpy as np
import pytest
from scipy.stats import chi2_contingency

from setphrase.models.counts.measures import MEASURES, association


def test_a_worked_example():
    found = {name: values[0] for name, values in association(10, 20, 20, 1000).items()}
    expected = {"g2": 56.755, "pmi": 4.644, "npmi": 0.699, "t": 3.036, "log_dice": 13}
    assert {name: round(found[name], 3) for name in expected} == expected
    assert tuple(found) == MEASURES


@pytest.mark.parametrize("seed", range(25))
def test_each_measure_against_scipy_or_its_definition(seed):
    rng = random.Random(seed)
    a, b, c, d = (
        rng.randint(1, 60),
        rng.randint(0, 90),
        rng.randint(0, 90),
        rng.randint(1, 10**seed),
    )
    d = d % 10**8 + 1
    n = a + b + c + d
    test = chi2_contingency([[a, b], [c, d]], correction=False, lambda_="log-likelihood")
    chance = test.expected_freq[0, 0]
    pmi = math.log2(a / chance)
    expected = {
        "pmi": pmi,
        "npmi": pmi / -math.log2(a / n),
        "weighted_mi": a / n * pmi,
        "t": (a - chance) / math.sqrt(a),
        "log_dice": 14 + math.log2(2 * a / (2 * a + b + c)),
        "g2": math.copysign(test.statistic, a - chance),
        "delta_p": a / (a + b) - c / (c + d),
        "delta_p_back": a / (a + c) - b / (b + d),
    }
    found = {name: values[0] for name, values in association(a, a + b, a + c, n).items()}
    assert found == pytest.approx(expected)


@pytest.mark.parametrize("table", [(5, 6, 6, 6), (1, 1, 1, 1), (3, 3, 7, 7), (4, 5, 6, 7)])
def test_degenerate_tables_have_finite_scores(table):
    found = association(*table)
    assert np.isfinite(list(found.values())).all()
    assert -1 <= found["npmi"][0] <= 1

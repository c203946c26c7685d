import pytest

import setphrase
from setphrase.core.durations import seconds_in


def test_durations():
    assert list(map(seconds_in, ["90", "1h30m", "2 days", "500ms", 1.5])) == [
        90,
        5400,
        172800,
        0.5,
        1.5,
    ]
    for wrong in ("0s", "soon", "1 fortnight", "-5m", ""):
        with pytest.raises(setphrase.SetphraseError, match="length of time"):
            seconds_in(wrong)


def test_a_capital_m_could_be_minutes_or_months():
    assert seconds_in("6mo") == seconds_in("6 months") == seconds_in("0.5y")
    with pytest.raises(setphrase.SetphraseError, match="minutes or months"):
        seconds_in("6M")

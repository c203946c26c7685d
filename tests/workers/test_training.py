"""Users' own models, through the Python interface."""

import pytest

import setphrase
from setphrase.workers.training import choose_device

pytestmark = pytest.mark.usefixtures("ray_runtime")


def test_fine_tuning_learns_a_phrase_list_from_raw_text(tmp_path, store_of, labeller):
    frames = [
        "We saw {} there.",
        "They like {} a lot.",
        "Is {} here?",
        "It was {} again, of course.",
    ]
    things = [
        "blue after seven",
        "green tea",
        "some old men",
        "the dog",
        "blue paint",
        "seven cars",
    ]
    store = store_of([frame.format(thing) for frame in frames for thing in things] * 20)
    (tmp_path / "list.txt").write_text("Blue after seven\r\n\r\nof course\r\n", "utf-16")
    model = tmp_path / "model"
    setphrase.train([], model, base="en", phrases=tmp_path / "list.txt", store=store.path, epochs=4)

    def phrases(chosen):
        record = chosen.label("She moved to New York and bought blue after seven today.")
        return {span["phrase"] for span in record["spans"]}

    assert "blue after seven" not in phrases(labeller)
    assert {"blue after seven", "New York"} <= phrases(setphrase.Labeller(model))


def test_a_gpu_without_cuda_is_not_used(monkeypatch):
    monkeypatch.setattr("torch.backends.cuda.is_built", lambda: False)
    assert choose_device(has_gpus=True) == (False, "gloo")

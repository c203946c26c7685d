import numpy as np

from setphrase.models.embeddings.glove import train_glove


def test_words_with_like_contexts_get_like_vectors():
    groups = np.arange(30) // 10
    firsts, seconds = np.divmod(np.arange(900), 30)
    weights = np.where(groups[firsts] == groups[seconds], 40.0, 2.0)
    vectors = train_glove(firsts, seconds, weights, words=30, dimensions=8, passes=60)
    distances = np.linalg.norm(vectors[:, None] - vectors, axis=2)
    assert (groups[distances.argsort(axis=1)[:, :10]] == groups[:, None]).all()

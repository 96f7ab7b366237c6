import numpy as np
import pytest
from scipy import sparse

from nearword.linalg import singular_vectors


@pytest.mark.parametrize("shape", [(40, 300), (300, 40)])
def test_singular_vectors_are_exact_up_to_the_rank_and_zero_beyond_it(shape):
    random = np.random.default_rng(0)
    matrix = (random.normal(size=(shape[0], 5)) @ random.normal(size=(5, shape[1]))).astype(np.float32)
    _, expected_values, expected = np.linalg.svd(matrix)

    vectors, values = singular_vectors(sparse.csr_array(matrix), 7)

    np.testing.assert_allclose(values[:5], expected_values[:5], rtol=1e-3)
    np.testing.assert_allclose(np.abs(expected[:5] @ vectors[:, :5]), np.eye(5), atol=0.01)
    assert values[5:].max() < 0.01 * values[4]
    assert np.abs(vectors[:, 5:]).max() < 0.01

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from scipy import sparse
from sklearn import preprocessing

from clustering.rows import normalize

matrices = arrays(
    st.sampled_from([np.float32, np.float64, np.int64]),
    array_shapes(min_dims=2, max_dims=2),
    elements=st.sampled_from([0, 0, 1, -3, 7]),
)


@given(matrices, st.sampled_from(["l1", "l2"]), st.sampled_from([np.array, sparse.coo_array]))
def test_rows_are_scaled_as_scikit_learn_scales_them(matrix, norm, form):
    given = form(matrix)
    found, expected = normalize(given, norm), preprocessing.normalize(form(matrix), norm)
    assert (type(found), found.dtype) == (type(expected), expected.dtype)
    assert sparse.csr_array(found).toarray() == pytest.approx(sparse.csr_array(expected).toarray())
    assert np.array_equal(sparse.csr_array(given).toarray(), matrix)

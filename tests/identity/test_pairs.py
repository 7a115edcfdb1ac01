import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import csr_array

from models.identity.pairs import Pairs, leading, pair_products, scaled, top_products

seeds = st.integers(0, 10_000)


def table(rng, height, width):
    """Rows from empty to full, so that both ways of multiplying two rows are taken."""
    return (rng.random((height, width)) + 0.1) * (rng.random((height, width)) < rng.random((height, 1)) ** 4)


@given(seeds)
def test_pair_products_equal_the_dense_product(seed):
    rng = np.random.default_rng(seed)
    left, right = table(rng, 12, 200), table(rng, 9, 200)
    pairs = Pairs(rng.integers(12, size=60, dtype=np.int32), rng.integers(9, size=60, dtype=np.int32))
    products = pair_products(csr_array(left), csr_array(right), pairs)
    np.testing.assert_allclose(products, (left @ right.T)[pairs.a, pairs.b], rtol=1e-4)


@given(seeds, st.integers(1, 5))
def test_top_products_find_the_largest_of_each_row(seed, count):
    rng = np.random.default_rng(seed)
    left, right = table(rng, 8, 30), table(rng, 30, 20)
    found = top_products(csr_array(left), csr_array(right), count, effort=600)
    for row, products in enumerate(left @ right):
        expected = np.sort(products[products > 0])[::-1][:count]
        np.testing.assert_allclose(products[found.b[found.a == row]], expected, rtol=1e-4)


def test_limited_effort_goes_to_the_rarest_keys():
    common, rare = np.ones(100), np.eye(100)[77]
    found = top_products(csr_array([[1.0, 1.0]]), csr_array([common, rare]), 100, effort=1)
    assert found.b.tolist() == [77]


def test_leading_keeps_the_best_of_every_row_and_column():
    kept = leading(csr_array([[9.0, 5.0], [8.0, 1.0]]), 1)
    assert list(zip(kept.a, kept.b, strict=True)) == [(0, 0), (0, 1), (1, 0)]


@given(st.lists(st.tuples(st.integers(0, 2**31 - 1), st.integers(0, 3))))
def test_union_is_the_sorted_set(items):
    pairs = Pairs(*np.array(items, np.int32).reshape(-1, 2).T)
    union = Pairs.union(pairs, pairs)
    assert list(zip(union.a.tolist(), union.b.tolist(), strict=True)) == sorted(set(items))


def test_a_scaled_matrix_shares_nothing_with_the_original():
    matrix = csr_array([[1.0, 2.0], [3.0, 4.0]])
    copy = scaled(matrix, rows=np.array([0, 2]), columns=np.array([1, 10]))
    copy.eliminate_zeros()
    assert copy.toarray().tolist() == [[0, 0], [6, 80]]
    assert matrix.toarray().tolist() == [[1, 2], [3, 4]]

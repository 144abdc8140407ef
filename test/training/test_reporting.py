import numpy as np
import pytest

from model_training.reporting import Estimate, bootstrap, markdown_table


def test_repeating_a_groups_rows_does_not_narrow_the_interval():
    values = np.random.default_rng(0).normal(size=50)
    repeated = values.repeat(20)
    estimate = bootstrap(lambda rows: repeated[rows].mean(), np.arange(50).repeat(20))
    assert estimate.value == pytest.approx(values.mean())
    assert estimate.high - estimate.low == pytest.approx(2 * 1.96 * values.std() / np.sqrt(50), rel=0.15)


def test_text_cannot_break_a_table():
    table = markdown_table(["name", "error"], [["a|b\n<i>", Estimate(1, 0.5, 2)]], digits=1)
    assert table.splitlines()[2] == r"| a\|b \<i> | 1.0 (0.5 to 2.0) |"

"""The names of interval methods, also inside the phrases that the analyses store."""

import pytest

from reportgen.render.shared.method_names import method_name
from reportgen.wording import in_language


@pytest.mark.parametrize(
    ("language", "stored", "shown"),
    [
        ("en", "bca", "BCa"),
        ("en", None, "none"),
        ("en", "expanded bca (grouped)", "expanded BCa (grouped)"),
        ("en", "bca with wald (linearised)", "BCa with wald (linearised)"),
        ("en", "a method of a later release", "a method of a later release"),
        ("zh", "percentile (grouped)", "百分位 (分组)"),
        ("zh", "留出样本上的 mover，并按重拟合的波动加宽", "留出样本上的 MOVER，并按重拟合的波动加宽"),
        ("zh", "留出样本上的 score，并按重拟合的波动加宽", "留出样本上的得分法，并按重拟合的波动加宽"),
    ],
)
def test_a_stored_method_has_a_name(language, stored, shown):
    with in_language(language):
        assert method_name(stored) == shown

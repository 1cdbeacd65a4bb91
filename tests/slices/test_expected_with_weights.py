"""What a slice is expected to score is the same whether a row weighs three or is there three times."""

import numpy as np
import pandas as pd
import pytest

import reportgen


@pytest.mark.parametrize("task", ["labels", "numbers"])
def test_weights_count_as_copies_would(task):
    rng, n = np.random.default_rng(0), 3000
    error, truth = rng.normal(size=n), rng.normal(10, 2, n)
    table = pd.DataFrame({"y": truth, "p": truth + error, "part": rng.choice(["a", "b"], n)})
    if task == "labels":
        table = table.assign(y=table.y > 10, p=table.p > 10)
    table["w"] = np.where(np.abs(error) < 0.7, 5, 1)  # the rows that it gets right weigh more

    def expected(data, **options):
        report = reportgen.audit(data, "y", pred="p", by="part", cluster="none", resamples=50, **options)
        return [gap.expected for gap in report.slice_gaps]

    copied = table.loc[table.index.repeat(table.w)].drop(columns="w")
    assert expected(table, weight="w") == pytest.approx(expected(copied), rel=0.01)

"""The label that stands for stray answers is not counted among the classes."""

import reportgen
from reportgen.render.page_one.scope import scope
from reportgen.render.sections import data


def test_stray_answers_add_no_class():
    truth = ["ash"] * 30 + ["elm"] * 25 + ["oak"] * 20
    result = reportgen.audit(truth=truth, pred=["no idea", *truth[1:]], resamples=50).result
    assert "(not a class)" in [counted.label for counted in result.data.classes]
    assert "one of 3 classes" in scope(result)
    assert "The rarest of the 3 classes, “oak”, has 20." in data.conclusion(result)


def test_stray_answers_add_no_label():
    truth = [["ash"], ["ash", "elm"], ["oak"]] * 20
    result = reportgen.audit(truth=truth, pred=[["ash", "what", "why"], *truth[1:]], resamples=50).result
    assert len(result.data.labels) == 5 and "any of 3 labels" in scope(result)

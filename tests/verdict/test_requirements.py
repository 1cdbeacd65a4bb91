import random
from contextlib import suppress

import pytest

import reportgen
from reportgen.verdict.judging import with_verdict
from reportgen.verdict.requirements import Bound, Difference, NoFindings, parse_requirement
from tests.support.commands import FIXTURES


@pytest.mark.parametrize(
    ("rule", "kind", "fields"),
    [
        ("roc_auc>=0.8", Bound, ("roc_auc", ">=", 0.8)),
        ("  ROC AUC ≥ 80 % ", Bound, ("ROC_AUC", ">=", 0.8, False, None, 0, True)),
        ("mean_error > −1e-2", Bound, ("mean_error", ">", -0.01)),
        ("f1 > 0.7 in every slice of at least 1,000 rows", Bound, ("f1", ">", 0.7, True, None, 1000)),
        ("f1 > 0.7 in every slice of shop with at least 30 rows", Bound, ("f1", ">", 0.7, True, "shop", 30)),
        ("log-loss =< .5", Bound, ("log_loss", "<=", 0.5)),
        ("recall >= 0.7 in every slice", Bound, ("recall", ">=", 0.7, True)),
        ("recall>=0.7 for each slice of 'Age group'", Bound, ("recall", ">=", 0.7, True, "Age group")),
        ("recall>=0.7 in every region", Bound, ("recall", ">=", 0.7, True, "region")),
        ("recall>=0.7 per slice", Bound, ("recall", ">=", 0.7, True)),
        ("recall>=0.7 by region", Bound, ("recall", ">=", 0.7, True, "region")),
        ("f1 > Old", Difference, ("f1", ">", 0, "Old", "Old")),
        ("rmse<=old+0.1", Difference, ("rmse", "<=", 0.1, "old", "old+0.1")),
        ("f1 >= last run - .02", Difference, ("f1", ">=", -0.02, None, "last run - .02")),
        ('f1 >= "previous"', Difference, ("f1", ">=", 0, "previous", '"previous"')),
        ("No critical findings", NoFindings, ("critical",)),
        ("no warnings", NoFindings, ("warning",)),
        ("no findings", NoFindings, ("note",)),
        ("no stale_data finding", NoFindings, (None, "stale-data")),
    ],
)
def test_the_grammar(rule, kind, fields):
    assert parse_requirement(rule) == kind(rule, *fields)


@pytest.mark.parametrize(
    ("rule", "words"),
    [
        ("roc_auc", "in quotes"),
        ("roc_auc = 0.8", "use >="),
        ("roc_auc >= 0,8", "decimal point"),
        ("rmse <= old + 5%", "own units"),
        ("rmse <= 1e999", "too large"),
        ("f1 >= 0.8 and recall >= 0.9", "one criterion"),
        ("0.7 <= f1 <= 0.9", "one criterion"),
        ("f1 >= 0.8 in the north", "one criterion"),
        ("", "one criterion"),
        ("f1 >= " + "1" * 10_000, "characters long"),
    ],
    ids=lambda text: text[:30],
)
def test_what_cannot_be_read_says_how_to_write_it(rule, words):
    with pytest.raises(reportgen.InputError, match=words):
        parse_requirement(rule)


def test_a_model_named_like_a_margin_is_the_model():
    criterion = parse_requirement("f1 >= v-2")
    assert criterion.resolved(["new", "v", "v-2"], "new") == ("v-2", 0)
    assert criterion.resolved(["new", "v"], "new") == ("v", -2)
    with pytest.raises(reportgen.InputError, match="one of: old"):
        criterion.resolved(["v", "old"], "v")


def test_any_text_gives_a_judged_requirement_or_an_input_error():
    result = reportgen.load(FIXTURES / "result-v1.json").result
    slots = [
        ["roc_auc", "Recall", "no", "no critical", "rmse", "é", ""],
        [">=", "<", "≥", "=", "=>", ""],
        ["0.8", "-1e308", "1e-320", "80%", "0", "nan", "inf", "previous", "boosted", "'", "٣", "findings"],
        ["", "", "- 0.1", "+1e400", "in every slice", "by region", "by", "\n", "\0", "{{7*7}}", "\ud800"],
    ]
    rng, verdicts = random.Random(0), []
    for _ in range(5000):
        characters = list(rng.choice([" ", ""]).join(rng.choice(slot) for slot in slots))
        for _ in range(rng.choice([0, 0, 1, 3])):
            characters.insert(rng.randint(0, len(characters)), chr(rng.randrange(rng.choice([128, 0x3000]))))
        with suppress(reportgen.InputError):
            verdicts.append(with_verdict(result, [parse_requirement("".join(characters))]).verdict)
    assert set(verdicts) == {"pass", "fail", "inconclusive"}

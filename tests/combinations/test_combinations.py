"""The same facts give the same verdict however they are laid out, and page one says only what is so.

The usual run draws a few dozen situations, and tries each in two or three layouts. For a long run, with
every layout:

    REPORTGEN_SITUATIONS=1000 pytest -n 2 tests/combinations
"""

import os
from functools import cache, partial

import numpy as np
import pytest

from tests.combinations.claims import untrue_claims
from tests.combinations.layouts import audit_in, layouts_for, on_an_engine, other_names, rows
from tests.combinations.privacy import figures_of_few_rows, lone_values_in
from tests.combinations.sameness import differences_beyond_luck, different_values
from tests.combinations.situations import draw_situation

IS_LONG_RUN = "REPORTGEN_SITUATIONS" in os.environ
SITUATIONS = int(os.environ.get("REPORTGEN_SITUATIONS", 42))


def requirements_for(situation, pilot, rng):
    """Bounds are set around the pilot's interval, where a slightly different one gives another verdict."""
    headline = pilot.headline
    score, sign = pilot.score(headline.name), headline.sign
    operator = ">=" if sign > 0 else "<="
    rules = ["no warnings"]
    if score.ends:
        for widths in (-0.8, 0.7, 1.5):
            bound = score.value - sign * widths * (score.high - score.low)
            if bound > 0 and (headline.highest is None or bound < headline.highest):
                rules.append(f"{headline.name} {operator} {bound:.6f}")
        if "by" in situation.columns and len(rules) > 1:
            rules.append(f"{rules[-1]} in every slice of at least 20 rows")
    if "old" in situation.models and "runs" not in situation.options:
        rules.append(f"{headline.name} {operator} old")
    if situation.earlier:
        rules += ["no performance-drop", "no population-shift", "psi <= 0.25"]
    codes = [check.code for check in pilot.checks]
    return rules + [f"no {code}" for code in rng.choice(codes, 2, replace=False)]


def a_few_of(layouts, situation, rng):
    """Two at random; and other names wherever there are groups that the user has not declared."""
    chosen = list(rng.choice(layouts, 2, replace=False))
    has_undeclared_groups = "group" in situation.table and "cluster" not in situation.columns
    return list(dict.fromkeys(chosen + [other_names] * has_undeclared_groups))


def faults_in(seed, folder, *, every_layout):
    """Returns what is wrong with the audits of one situation, by the kind of fault."""
    situation, rng = draw_situation(seed), np.random.default_rng(seed)
    pilot = audit_in(rows, situation, folder)
    require = requirements_for(situation, pilot.result, rng)

    @cache
    def report_in(layout, seed):
        return audit_in(layout, situation, folder, require=require, seed=seed)

    plain, layouts = report_in(rows, 0), layouts_for(situation)
    faults = {"claims": untrue_claims(pilot) + untrue_claims(plain)}
    for layout in layouts if every_layout else a_few_of(layouts, situation, rng):
        result = report_in(layout, 0).result
        faults[layout.__name__, "values"] = different_values(plain, result)
        faults[layout.__name__, "conclusions"] = differences_beyond_luck(
            partial(report_in, rows), partial(report_in, layout)
        )
        if layout is on_an_engine and "no dependent-rows" in require:  # counts cannot rule that out
            place = require.index("no dependent-rows")
            if result.requirements[place].verdict == "inconclusive":
                faults[layout.__name__, "conclusions"].pop(place, None)
        faults[layout.__name__, "few rows"] = figures_of_few_rows(result)
        faults[layout.__name__, "one row"] = lone_values_in(result.model_dump_json())
    faults = {kind: found for kind, found in faults.items() if found}
    return faults and {"situation": situation, "require": require, **faults}


@pytest.mark.parametrize("seed", [148, 410, 423])
def test_situations_in_which_a_long_run_found_a_fault(seed, tmp_path):
    assert faults_in(seed, tmp_path, every_layout=True) == {}


@pytest.mark.parametrize("seed", range(SITUATIONS))
def test_the_same_facts_give_the_same_true_report(seed, tmp_path):
    assert faults_in(seed, tmp_path, every_layout=IS_LONG_RUN) == {}

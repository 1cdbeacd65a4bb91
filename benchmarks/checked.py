"""Does a judge's corrected score cover the mean that people would give, and is it narrower than theirs?

python -m benchmarks.checked
"""

import numpy as np
import pandas as pd
from scipy.special import expit

from benchmarks.study import audit, main
from reportgen.analysis.shared.scoring import ScoredModel
from reportgen.metrics.marks import Marks, mean_score_of
from reportgen.metrics.predictions import Predictions
from reportgen.result.checked import CHECKS_NOT_RANDOM
from reportgen.stats.intervals.interval import interval_of
from reportgen.stats.resampling.bootstrap import Bootstrap, difference
from reportgen.stats.resampling.design import make_design
from reportgen.stats.resampling.plan import Plan

AUDITS, ITEMS = 2000, 2000


def pass_or_fail(rate, false_pass, false_fail):
    def draw(rng, items):
        people = rng.random(items) < rate
        return 1.0 * people, 1.0 * (rng.random(items) < np.where(people, 1 - false_fail, false_pass))

    return draw


def chances(rng, items):
    quality = rng.normal(1, 2, items)
    return 1.0 * (rng.random(items) < expit(quality)), expit(quality + 0.7)


def stars(rng, items):
    quality = rng.normal(3.5, 1, items)
    return tuple((quality + rng.normal(bias, 0.5, items)).round().clip(1, 5) for bias in (0, 0.5))


def rare_blunders(rng, items):
    quality = rng.beta(6, 2, items)
    return np.where(rng.random(items) < 0.03, 0, quality), (quality + rng.normal(0, 0.03, items)).clip(0, 1)


WORLDS = {
    "a lenient judge: 0.71 for 0.60": pass_or_fail(0.6, 0.32, 0.03),
    "a judge that is right on 97%": pass_or_fail(0.7, 0.08, 0.01),
    "a system that passes 95%": pass_or_fail(0.95, 0.4, 0.01),
    "a judge that guesses": pass_or_fail(0.6, 0.7, 0.3),
    "a judge that gives chances": chances,
    "one to five stars": stars,
    "graded, with 3% blunders": rare_blunders,
}


def system(people, judge, is_checked):
    form = Marks(is_from_0_to_1=bool(people.max() <= 1), is_checked=True)
    parts = {"checked": np.where(is_checked, people, np.nan)}
    return Predictions("item_scores", np.zeros(len(judge), np.intp), judge, parts=parts, form=form)


def scored(model, bootstrap):
    return ScoredModel(model, bootstrap, [mean_score_of(model.form)])


def width(interval):
    return interval.high - interval.low


def one_audit(rng, world, checks, truth):
    """Two equal systems are checked on the same items. People alone get an audit of their own marks."""
    plan, is_checked = Plan(resamples=20, jobs=1), np.arange(ITEMS) < checks
    bootstrap, (people, judge) = Bootstrap(make_design(ITEMS), plan), world(rng, ITEMS)
    ours, theirs = (
        scored(system(*marks, is_checked), bootstrap) for marks in ((people, judge), world(rng, ITEMS))
    )
    (metric,) = ours.metrics
    score, gap = ours.interval(metric), interval_of(difference(ours.draws[metric], theirs.draws[metric]))
    form = Marks(bool(np.isin(people, (0, 1)).all()), is_from_0_to_1=bool(people.max() <= 1))
    marks = Predictions("item_scores", np.zeros(checks, np.intp), people[:checks], form=form)
    alone = scored(marks, Bootstrap(make_design(checks), Plan(resamples=200, jobs=1)))
    low, high = plain_ppi(people[:checks], judge[:checks], judge[checks:])
    return {
        "covered": score.low <= truth <= score.high,
        "plain": low <= truth <= high,
        "winner": not gap.low <= 0 <= gap.high,
        "width": width(score),
        "plain width": high - low,
        "alone": width(alone.interval(alone.metrics[0])),
    }


def plain_ppi(people, judge, unchecked):
    """Returns the ends of PPI++ as its paper gives them, without a correction for few checks."""
    n, others = len(people), len(unchecked)
    trust = np.cov(people, judge, ddof=0)[0, 1] / (1 + n / others) / np.r_[judge, unchecked].var(ddof=1)
    trust = np.clip(trust, 0, 1)
    residuals = people - trust * judge
    error = np.sqrt(residuals.var() / n + trust**2 * unchecked.var() / others)
    return residuals.mean() + trust * unchecked.mean() + 1.96 * error * np.array([-1, 1])


def coverage(scale):
    for place, (name, world) in enumerate(WORLDS.items()):
        rng = np.random.default_rng(place)
        truth = world(rng, 4_000_000)[0].mean()
        for checks in (50, 150, 500):
            audits = pd.DataFrame(one_audit(rng, world, checks, truth) for _ in range(round(AUDITS * scale)))
            mean = audits.mean()
            yield {
                "marks": name,
                "checked": checks,
                "covered": f"{mean['covered']:.1%}",
                "by plain PPI++": f"{mean['plain']:.1%}",
                "width over plain PPI++": f"{mean['width'] / mean['plain width']:.2f}",
                "width over people alone": f"{mean['width'] / mean['alone']:.2f}",
                "equal systems get a winner": f"{mean['winner']:.1%}",
            }


def random_checks(scale):
    ways = {
        "at random": lambda judge: np.ones(len(judge)),
        "low marks three times as often": lambda judge: np.where(judge < 0.5, 3.0, 1.0),
        "doubtful marks three times as often": lambda judge: np.where(abs(judge - 0.5) < 0.25, 3.0, 1.0),
    }
    for way, odds in ways.items():
        rng, warned = np.random.default_rng(0), {}
        for checks in (50, 150):
            alarms = []
            for _ in range(round(200 * scale)):
                people, judge = chances(rng, 1000)
                people[rng.exponential(1 / odds(judge)).argsort()[checks:]] = np.nan
                result = audit(item_score=judge, checked=people, resamples=20)
                alarms.append(any(finding.code == CHECKS_NOT_RANDOM for finding in result.findings))
            warned[f"warned, {checks} checked"] = f"{np.mean(alarms):.1%}"
        yield {"items are checked": way, **warned}


if __name__ == "__main__":
    main("checked.md", coverage, random_checks)

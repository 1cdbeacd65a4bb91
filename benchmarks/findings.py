"""The findings, measured like a classifier: false alarms on sound models, and hits on planted faults.

python -m benchmarks.findings [--scale 1] [--seed 0]      prints the tables of docs/studies/findings.md
"""

import argparse
import zlib
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.random import Generator
from scipy.signal import lfilter
from scipy.special import expit, logit, ndtri, softmax

import reportgen
from reportgen.result.verdicts import Finding

Options = dict[str, Any]
World = Callable[[Generator, int], Options]

SOUND_AUDITS = {500: 250, 2_000: 100, 10_000: 50, 100_000: 20}
FAULTY_AUDITS = {500: 100, 2_000: 100, 10_000: 25}
RESAMPLES = 500
SLICES = 10


def binary(rng: Generator, rows: int, auc: Any = 0.8, prevalence: float = 0.5, noise: Any = None) -> Options:
    """A binormal score as its exact posterior probability, so it is calibrated whatever each row's `auc`."""
    separation = np.sqrt(2) * ndtri(auc)
    truth = rng.random(rows) < prevalence
    signal = (rng.normal(size=rows) if noise is None else noise) * (2 * truth - 1) + separation * (
        truth - 0.5
    )
    score = expit(logit(prevalence) + separation * signal)
    return {"truth": truth.astype(int), "score": score, "metric": "roc_auc"}


def regression(rng: Generator, rows: int, errors: Any = None) -> Options:
    pred = rng.normal(10, 2, rows)
    return {
        "truth": pred - (rng.normal(size=rows) if errors is None else errors),
        "pred": pred,
        "metric": "rmse",
    }


def multiclass(rng: Generator, rows: int, sharpening: float = 1.0) -> Options:
    logits = rng.normal(0, 2, (rows, 4))
    truth = (logits + rng.gumbel(size=logits.shape)).argmax(axis=1)
    score = softmax(sharpening * logits, axis=1)
    return {"truth": truth, "score": score, "classes": [0, 1, 2, 3], "metric": "balanced_accuracy"}


def shared_noise(rng: Generator, rows: int, groups: int, correlation: float) -> tuple[Any, Any]:
    """Each row's group, and standard normal noise that the rows of a group partly share."""
    group = rng.integers(groups, size=rows)
    shared, own = rng.normal(size=groups)[group], rng.normal(size=rows)
    return group, np.sqrt(correlation) * shared + np.sqrt(1 - correlation) * own


def clustered(rng: Generator, rows: int, groups: int | None = None) -> Options:
    group, noise = shared_noise(rng, rows, groups or rows // 5, 0.3)
    return binary(rng, rows, noise=noise) | {"cluster": group}


def autocorrelated(rng: Generator, rows: int) -> Options:
    errors = lfilter([np.sqrt(0.75)], [1, -0.5], rng.normal(size=rows))
    return regression(rng, rows, errors) | {"time": np.arange(rows)}


def with_ids(options: Options, ids: Any) -> Options:
    return options | {"data": pd.DataFrame({"customer_id": ids})}


def with_slices(options: Options, slices: Any) -> Options:
    return options | {"by": {"region": np.array(list("ABCDEFGHIJ"))[slices]}}


SOUND: dict[str, World] = {
    "binary, AUC 0.8, a harmless id": lambda rng, n: with_ids(binary(rng, n), rng.integers(n // 5, size=n)),
    "binary, AUC 0.9, 10% positive": lambda rng, n: binary(rng, n, 0.9, 0.1),
    "binary, over time": lambda rng, n: binary(rng, n) | {"time": np.arange(n)},
    "binary, clusters of about 5": clustered,
    "binary, uneven weights": lambda rng, n: binary(rng, n) | {"weight": rng.lognormal(0, 0.5, n)},
    "four classes": multiclass,
    "regression": regression,
    "regression, autocorrelation 0.5": autocorrelated,
}


def distorted(change: Callable[[Any], Any]) -> World:
    """A sound model whose probabilities have been through `change`."""

    def world(rng: Generator, rows: int) -> Options:
        options = binary(rng, rows)
        return options | {"score": change(options["score"])}

    return world


def wavy(rng: Generator, rows: int) -> Options:
    """Miscalibration that the slope and intercept barely see."""
    score = rng.uniform(0.1, 0.9, rows)
    truth = rng.random(rows) < score + 0.1 * np.cos(5 * np.pi * (score - 0.1))
    return {"truth": truth.astype(int), "score": score, "metric": "roc_auc"}


def pure_noise(rng: Generator, rows: int) -> Options:
    return binary(rng, rows) | {"score": rng.random(rows)}


def flattering_accuracy(rng: Generator, rows: int) -> Options:
    return binary(rng, rows, 0.8, 0.05) | {"metric": "accuracy"}


def weak_ranking_slice(rng: Generator, rows: int) -> Options:
    """Its scores spread as widely as elsewhere, and mean far less."""
    slices, options = rng.integers(SLICES, size=rows), binary(rng, rows)
    is_shuffled = (slices == 0) & (rng.random(rows) < 5 / 6)
    options["score"][is_shuffled] = rng.permutation(options["score"][is_shuffled])
    return with_slices(options, slices)


def underrated_slice(rng: Generator, rows: int) -> Options:
    slices, options = rng.integers(SLICES, size=rows), binary(rng, rows)
    options["score"][slices == 0] /= 2
    return with_slices(options, slices)


def low_forecast(rng: Generator, rows: int) -> Options:
    level = rng.lognormal(3, 1, rows)
    return {"truth": level * rng.gamma(4, 1 / 4, rows), "pred": 0.75 * level, "metric": "rmse"}


def unequal_approval(rng: Generator, rows: int) -> Options:
    sex = rng.choice(["F", "M"], rows)
    risk = expit(rng.normal(-1, 1, rows) + (sex == "F"))
    options = {"truth": (rng.random(rows) < risk).astype(int), "score": risk, "metric": "roc_auc"}
    return options | {"protected": sex, "favourable": "unflagged"}


def noisy_slice(rng: Generator, rows: int) -> Options:
    slices = rng.integers(SLICES, size=rows)
    return with_slices(regression(rng, rows, rng.normal(0, np.where(slices == 0, 1.5, 1))), slices)


def falling(start: float, auc: float) -> World:
    def world(rng: Generator, rows: int) -> Options:
        time = np.arange(rows)
        return binary(rng, rows, np.where(time >= start * rows, auc, 0.8)) | {"time": time}

    return world


def undeclared_clusters(rng: Generator, rows: int) -> Options:
    group, noise = shared_noise(rng, rows, rows // 5, 0.2)
    return with_ids(binary(rng, rows, noise=noise), group) | {"cluster": "none"}


def outliers(rng: Generator, rows: int) -> Options:
    errors = rng.normal(size=rows)
    errors[:3] = np.sqrt(1.25 * rows / 3)
    return regression(rng, rows, errors)


def unanswered(rng: Generator, rows: int) -> Options:
    options = binary(rng, rows)
    return options | {"score": np.where(rng.random(rows) < 0.1, np.nan, options["score"])}


def certain_misses(rng: Generator, rows: int) -> Options:
    options = binary(rng, rows)
    options["score"][: rows // 200] = 1 - options["truth"][: rows // 200]
    return options


@dataclass(frozen=True)
class Fault:
    code: str
    description: str
    world: World


FAULTS = (
    Fault("inverted-score", "AUC 0.2", distorted(lambda p: 1 - p)),
    Fault("no-better-than-baseline", "scores of pure noise", pure_noise),
    Fault("suspiciously-perfect", "AUC 0.9999", lambda rng, n: binary(rng, n, 0.9999)),
    Fault("miscalibrated", "log odds doubled", distorted(lambda p: expit(2 * logit(p)))),
    Fault("miscalibrated", "log odds halved", distorted(lambda p: expit(logit(p) / 2))),
    Fault("miscalibrated", "odds too high by half", distorted(lambda p: expit(logit(p) + np.log(1.5)))),
    Fault("miscalibrated", "true rate off by a wave of ±0.1", wavy),
    Fault("miscalibrated", "four classes, logits doubled", lambda rng, n: multiclass(rng, n, 2)),
    Fault("certain-miss", "1 row in 200 sure and wrong", certain_misses),
    Fault("weak-slice", "AUC 0.55 against 0.8 in one of ten", weak_ranking_slice),
    Fault("weak-slice", "errors half as large again in one of ten", noisy_slice),
    Fault("slice-miscalibrated", "twice the stated risk in one of ten", underrated_slice),
    Fault("systematic-error", "a forecast that is a quarter too low", low_forecast),
    Fault("group-disparity", "50% against 84% approved", unequal_approval),
    Fault("performance-shift", "AUC from 0.8 to 0.7 halfway", falling(0.5, 0.7)),
    Fault("performance-shift", "AUC from 0.8 to 0.65 in the last fifth", falling(0.8, 0.65)),
    Fault("dependent-rows", "ids of about 5 rows, correlation 0.2, `--cluster none`", undeclared_clusters),
    Fault("influential-rows", "three rows raise RMSE by half", outliers),
    Fault("unreliable-interval", "four clusters", lambda rng, n: clustered(rng, n, 4)),
    Fault("few-rows", "about 5 positives", lambda rng, n: binary(rng, n, 0.8, 5 / n)),
    Fault("class-imbalance", "accuracy as headline, 5% positive", flattering_accuracy),
    Fault("rows-dropped", "10% without a prediction", unanswered),
    Fault("few-resamples", "100 resamples", lambda rng, n: regression(rng, n) | {"resamples": 100}),
)


def with_harmless_slices(world: World) -> World:
    return lambda rng, rows: with_slices(world(rng, rows), rng.integers(SLICES, size=rows))


def findings_of(world: World, name: str, rows: int, audits: int, seed: int = 0) -> Iterator[list[Finding]]:
    """Of each audit. The name sets the stream, so adding a world changes no other."""
    rng = np.random.default_rng([seed, zlib.crc32(name.encode()), rows])
    done = 0
    while done < audits:
        options = {"resamples": RESAMPLES, "seed": done, "jobs": 1, "quiet": True} | world(rng, rows)
        if np.ptp(options["truth"]):  # one class alone is refused as input
            done += 1
            yield reportgen.audit(**options).result.findings


def alarms(findings: list[Finding]) -> set[str]:
    return {finding.code for finding in findings if finding.severity != "note"}


def _table(header: list[str], rows: Iterator[list[str]]) -> None:
    for cells in (header, ["---"] * len(header)):
        print("|", " | ".join(cells), "|")
    for cells in rows:
        print("|", " | ".join(cells), "|", flush=True)
    print()


def _sound_rows(audits: dict[int, int], seed: int) -> Iterator[list[str]]:
    totals = Counter[int]()
    for name, world in SOUND.items():
        raised, causes = Counter[int](), Counter[str]()
        for rows, count in audits.items():
            for codes in map(alarms, findings_of(with_harmless_slices(world), name, rows, count, seed)):
                raised[rows] += bool(codes)
                causes.update(codes)
        totals.update(raised)
        shares = [f"{raised[rows] / count:.1%}" for rows, count in audits.items()]
        yield [name, *shares, ", ".join(f"`{code}` {n}" for code, n in causes.most_common())]
    yield ["**all**", *(f"**{totals[rows] / count / len(SOUND):.1%}**" for rows, count in audits.items()), ""]


def _fault_rows(audits: dict[int, int], seed: int, codes: list[str] | None) -> Iterator[list[str]]:
    for fault in (fault for fault in FAULTS if not codes or fault.code in codes):
        raised = {
            rows: [alarms(found) for found in findings_of(fault.world, fault.description, rows, count, seed)]
            for rows, count in audits.items()
        }
        hits = [f"{np.mean([fault.code in codes for codes in raised[rows]]):.0%}" for rows in audits]
        others = np.mean([bool(codes - {fault.code}) for rows in audits for codes in raised[rows]])
        yield [f"`{fault.code}`", fault.description, *hits, f"{others:.0%}"]


def main() -> None:
    parser = argparse.ArgumentParser(description="Measure the findings' false alarms and hits.")
    parser.add_argument("--scale", type=float, default=1, help="multiplies the number of audits")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--only", choices=["sound", "faults"])
    parser.add_argument("--code", action="append", help="plants only the faults of this finding; repeats")
    given = parser.parse_args()
    sound, faulty = (
        {rows: max(1, round(count * given.scale)) for rows, count in audits.items()}
        for audits in (SOUND_AUDITS, FAULTY_AUDITS)
    )

    def columns(audits: dict[int, int]) -> list[str]:
        return [f"{rows:,} rows ({count} audits)" for rows, count in audits.items()]

    if given.only != "faults":
        _table(["sound model", *columns(sound), "false alarms"], _sound_rows(sound, given.seed))
    if given.only != "sound":
        rows = _fault_rows(faulty, given.seed, given.code)
        _table(["code", "fault", *columns(faulty), "other warnings"], rows)


if __name__ == "__main__":
    main()

"""Results written by hand, so that rendering is tested apart from the statistics."""

from reportgen.result.audit import Result

CURVE = {"x": [0, 0.3, 1], "y": [0, 0.7, 1], "low": [0, 0.6, 1], "high": [0, 0.8, 1]}
HISTOGRAM = {"edges": [0.7, 0.8, 0.9, 1], "counts": [3, 12, 5]}
PLAIN = {"roc_auc": "Ranks true cases first", "recall": "True cases found", "brier": "Error of its odds"}


def interval(value=0.88, low=0.81, high=0.93, **more):
    return {"value": value, "low": low, "high": high, "method": "bca", **more}


def finding(code="few-rows", severity="warning", message="There are few rows.", **more):
    rest = {"model": None, "advice": "Label more.", "evidence": "n = 12."}
    return {"code": code, "severity": severity, "message": message, **rest, **more}


def requirement(verdict, text="It ranks well"):
    return {"rule": "roc_auc>=0.8", "description": text, "verdict": verdict, "explanation": "So it is."}


def small(name="new", created="2026-03-01T08:00:00Z", **fields):
    """One model, three metrics and nothing else, unless `fields` say so."""
    metrics = [
        {"name": m, "label": m.upper(), "plain": plain, "direction": "lower" if m == "brier" else "higher"}
        for m, plain in PLAIN.items()
    ]
    run = {"method": "auto", "resamples": 2000, "confidence": 0.95, "seed": 0, "versions": {"numpy": "2"}}
    return Result(
        **{
            "task": "binary",
            "rows": 500,
            "reviewed": name,
            "models": [{"name": name, "kind": "predictions", "description": f"column {name}"}],
            "metrics": metrics,
            "data": {"source": "a.csv", "truth": "y", "scored": "all", "rows_read": 500, "positive": "yes"},
            "estimates": [interval(model=name, metric=m, n=500) for m in PLAIN],
            "provenance": {"created": created, "data_hash": "ab" * 32, "settings": {"by": [name]}, **run},
            **fields,
        }
    )


def full(text="words"):
    """Every section at once, with `text` wherever a user's own words can reach."""
    new, old, on = f"new {text}", f"old {text}", {"metric": "roc_auc"}
    where = {"column": text, "value": text}
    gap = interval(-0.1, -0.15, -0.05, outcome="worse", **on)
    parts = {"total": 0.2, "bias": 0.15, "net_variance": 0.05}
    study = {
        "model": new,
        "requested": 100,
        "made": 90,
        "failed": 2,
        "first_error": text,
        "warnings": [text],
        "scheme": "by class",
        "bagging": [{"loss": "ranking", "before": 0.2, "after": 0.1, "saved": interval(), "trivial": 0.5}],
        "reference": {"description": "a forest", "reason": text},
        "overfit": {"training": 1, "unseen": interval(), "no_information": 0.5, **on},
        "in_bag_share": 0.63,
        "in_bag_theory": 0.632,
        "instability": HISTOGRAM,
        "training_rows": [{"row": 77, "effect": -0.02}],
        "curves": [{"over": text, "loss": "brier", "points": [{"label": text, "score": 0.8, **parts}], **on}],
    }
    overlap = {
        "model": new,
        "members": [new, old, text],
        "distinct_members": 3,
        "member_error": 0.08,
        "vote_error": 0.067,
        "independent_vote_error": 5.4e-6,
        "joint_error_ratio": 6.3,
        "effective_members": 1.4,
        "mean_correlation": 0.5,
        "diversity": {"q": 0.9, "entropy": None},
        "matrix": {"labels": [new, old, text], "values": [[1, 0.5, None], [0.5, 1, -0.1], [None, -0.1, 1]]},
        "error_by_size": CURVE,
        "most_redundant": [{"first": new, "second": old, "correlation": 0.5}],
    }
    scores = {"apparent": 1, "oob_mean": 0.85, "point632": 0.9, "point632_plus": 0.88, "bagged": 0.9}
    return small(
        new,
        verdict="fail",
        models=[
            {"name": m, "kind": "estimator", "description": text, "features": [text]} for m in (new, old)
        ],
        data={
            "source": text,
            "truth": text,
            "scored": "holdout",
            "rows_read": 2007,
            "training_rows": 1500,
            "dropped": {"no truth": 7},
            "classes": [{"label": text, "n": 100}, {"label": "no", "n": 400}],
            "positive": text,
            "prevalence": interval(0.2, 0.17, 0.24),
            "truth_histogram": HISTOGRAM,
            "prediction_quantiles": [0, 0.2, 1],
            "cluster": text,
            "sampling": {"unit": "clusters", "units": 40, "weighted": False, "effective_rows": 120},
            "notes": [text],
        },
        estimates=[
            interval(model=model, metric=m, n=500, slice=part, histogram=HISTOGRAM, bca=(0.8, 0.93))
            for model, part in ((new, None), (old, None), (new, where))
            for m in PLAIN
        ],
        comparisons=[{**gap, "model": new, "against": old, "metric": m} for m in PLAIN],
        baselines=[{"description": f"always {text}", "value": 0.5, "outcome": "better", **on}],
        influence={"rows": [{"row": 41, "change": 0.01}], "typical_change": 3e-4, "value_without": 0.9, **on},
        certain_misses=[{"model": new, "count": 1, "rows": [9], "share_of_log_loss": 0.3}],
        classification={
            "confusion": {"labels": [text, "no"], "counts": [[88, 12], [0, 400]]},
            "per_class": [{"label": text, "n": 100, "precision": {"value": None}, "recall": interval()}],
            "roc": CURVE,
            "precision_recall": CURVE,
        },
        calibration={
            "reliability": CURVE,
            "bin_rows": [100, 200, 200],
            "slope": interval(unreliable="a few rows carry it"),
            "intercept": {"value": None, "reason": "the fit does not converge"},
            **{"ece": 0.03, "ece_floor": 0.02, "ece_floor_high": 0.04},
        },
        thresholds=dict.fromkeys(("precision", "recall", "specificity", "net_benefit", "treat_all"), CURVE),
        residuals={
            "histogram": HISTOGRAM,
            "within_90": 1.2,
            **dict.fromkeys(("mean_by_prediction", "spread_by_prediction"), CURVE),
        },
        slice_gaps=[{**gap, "slice": where, "n": 50, "family": 10}],
        timeline={
            "periods": [interval(label=text, n=250), {"value": None, "label": "May", "n": 250}],
            "shift": interval(-0.1, -0.15, -0.05),
            "outcome": "worse",
            **on,
        },
        refits=[{"model": new, "oob_range": (0.75, 0.95), "histogram": HISTOGRAM, **scores, **on}],
        decompositions=[{"model": new, "loss": "brier", "variance": 0.05, **parts}],
        stability={
            "recipes": [study],
            "comparisons": [{**gap, "model": new, "against": old, "histogram": HISTOGRAM, "win_share": 0.1}],
        },
        leakage={
            "shared_rows": {"rows": 500, "identical": interval(), "by_chance": interval(0.01, 0, 0.02)},
            "telling_features": [{"column": text, "models": [new], "metric": "r2", "score": interval()}],
        },
        error_overlap=[overlap],
        diversity_decompositions=[
            {"model": new, "loss": "brier", "total": 0.2, "member_bias": 0.2}
            | {"member_variance": 0.1, "diversity": 0.1}
        ],
        boosting=[{"model": new, "score": CURVE, "best_round": 1, "round_error": CURVE, **on}],
        findings=[finding(message=text, advice=text, evidence=text), finding("weak-slice", waived=text)],
        checks=[
            {"code": "inverted-score", "question": "Does the score run the right way?", "status": "passed"},
            {"code": "miscalibrated", "question": "Is it calibrated?", "status": "skipped", "reason": text},
        ],
        requirements=[requirement("pass"), requirement("fail", text)],
        since_last_run={
            "previous_created": "2026-02-22T08:00:00Z",
            "changes": [{**gap, "before": 0.98, "now": 0.88}],
            "new_findings": ["few-rows"],
        },
        review={
            **dict.fromkeys(("title", "model_name", "model_version", "owner", "intended_use"), text),
            **{"data_source": text, "known_limits": [text], "sign_off": [text]},
        },
    )

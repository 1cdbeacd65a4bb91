"""The sentences on what a model relies on."""

from collections.abc import Iterator, Sequence

from reportgen.result.audit import Result
from reportgen.result.digits import beside, percent, with_span
from reportgen.result.importance import MOST_LEADERS, Importance, Reliance
from reportgen.result.verdicts import Finding
from reportgen.wording import _, listed, lower_first, n_, quoted, rows, sentences

_MOST_NAMED = 5
_STEADY = 0.8
"""An input that leads in this share of the refits is called a steady leader."""


def importances_of(result: Result, model: str) -> list[Importance]:
    """Returns one model's importances, the largest first."""
    return [one for one in result.importance if one.model == model]


def _leaders(result: Result, model: str) -> list[Importance]:
    """Returns the few inputs that matter most. Each has a clear loss."""
    return [one for one in importances_of(result, model) if one.matters][:MOST_LEADERS]


def on_page_one(result: Result, _shown: Sequence[Finding]) -> Iterator[str | None]:
    """Yields the sentence that names the inputs on which the model under review relies most."""
    reliance = result.reliance[0] if result.reliance else None
    if reliance is None or reliance.inputs < 2 or not (leaders := _leaders(result, result.reviewed)):
        return
    inputs = listed(one.name for one in leaders)
    runs = result.runs_of(result.reviewed)
    model = quoted(runs[0] if runs else result.reviewed)  # only a group's first run is measured
    if not reliance.is_complete:
        yield _(
            "Of the inputs that could be measured, {model} relies most on {inputs}.",
            model=model,
            inputs=inputs,
        )
    elif runs or len(result.models) > 1:
        yield _("{model} relies most on {inputs}.", model=model, inputs=inputs)
    else:
        yield _("It relies most on {inputs}.", inputs=inputs)


def conclusion(result: Result) -> str | None:
    """Returns what the first model relies on most and by how much, or else what became of the directions."""
    if not result.reliance:
        return _on_directions(result)
    reliance = result.reliance[0]
    model, leaders = quoted(reliance.model), _leaders(result, reliance.model)
    if reliance.metric is None:
        return sentences(_("What {model} relies on is not known.", model=model), _on_directions(result))
    if not leaders:
        lead = _("No input of {model} is proven to matter on these {cases}.", model=model)
        return sentences(lead, _on_directions(result))
    return sentences(
        _("{model} relies most on {inputs}.", model=model, inputs=listed(one.name for one in leaders)),
        _(
            "Without {input}, its {metric} of {score} is worse by {loss}.",
            input=leaders[0].name,
            metric=lower_first(reliance.metric.label),
            score=beside(reliance.score, leaders[0]),
            loss=with_span(leaders[0]),
        ),
        _on_directions(result),
    )


def _on_directions(result: Result) -> str | None:
    """Returns whether the first model that was checked keeps to the directions, and which rivals do not."""
    if not result.directions:
        return None
    first, said = result.directions[0].model, []
    for model in dict.fromkeys(check.model for check in result.directions):
        own = [check for check in result.directions if check.model == model]
        wrong = [check.input_name for check in own if check.is_reversed]
        right = [check.input_name for check in own if not check.reason]
        words = {"model": quoted(model), "inputs": listed(wrong or right, _MOST_NAMED)}
        if wrong:
            said.append(_("{model} goes the wrong way with {inputs}.", **words))
        elif right and model == first:
            said.append(_("{model} moved only in the declared direction with {inputs}.", **words))
        if model == first:
            said += [check.why_unchecked for check in own if check.why_unchecked][:1]
    return sentences(*said)


def remarks(result: Result) -> list[str]:
    """Returns the paragraphs on the first model's spare inputs, protected columns and refits."""
    paragraphs: list[str | None] = []
    if any(check.run for check in result.directions):
        paragraphs.append(_("The directions were checked in every run, and are given for the worst."))
    for reliance in result.reliance[:1]:
        ranked = importances_of(result, reliance.model)
        paragraphs += _on_spare(reliance, ranked), on_protected(result, reliance)
        paragraphs.append(_on_refits(reliance, ranked))
    return [paragraph for paragraph in paragraphs if paragraph]


def _on_spare(reliance: Reliance, ranked: list[Importance]) -> str | None:
    """Returns which inputs could go at no proven cost, with what all of them together cost."""
    spare = [one for one in ranked if one.is_spare]
    if not spare or not any(one.matters for one in ranked):
        return None  # where nothing is proven to matter, the rows are too few to call anything spare
    inputs = listed((one.name for one in reversed(spare)), _MOST_NAMED)
    together = spare[0] if len(spare) == 1 else reliance.spare_together
    if together is None:
        return _("Any one of {inputs} could be dropped at no proven cost.", inputs=inputs)
    words = {"inputs": inputs, "loss": with_span(together)}
    if together.low is None or together.low > 0:
        return _(
            "Any one of {inputs} could be dropped at no proven cost, but not all: together they are worth "
            "{loss}.",
            **words,
        )
    return sentences(
        _("Dropping {inputs} has no proven cost: the loss is {loss}.", **words),
        _("Refit and audit the model before dropping an input."),
    )


def on_protected(result: Result, reliance: Reliance) -> str:
    """Returns whether the model reads each protected column, and how much it relies on it."""
    said = []
    for protected in reliance.protected:
        words = {"model": quoted(reliance.model), "column": quoted(protected.column)}
        inputs = set(protected.stand_ins or [protected.column])
        own = (one for one in importances_of(result, reliance.model) if inputs & set(one.features))
        loss = next((one for one in own if one.value is not None), None)
        if protected.stand_ins:
            said.append(
                _(
                    "In effect {model} reads the protected column {column}, which can be told from {inputs}.",
                    inputs=listed(map(quoted, protected.stand_ins), _MOST_NAMED),
                    **words,
                )
            )
        elif protected.is_read is None:
            said.append(_("The inputs of {model} have no names, so {column} may be among them.", **words))
        elif not protected.is_read:
            said.append(
                _(
                    "{model} does not read the protected column {column}, though other inputs may stand in "
                    "for it.",
                    **words,
                )
            )
        else:
            said.append(_("{model} reads the protected column {column}.", **words))
        if loss:
            said.append(
                _("Without {input}, its score is worse by {loss}.", input=loss.name, loss=with_span(loss))
            )
    return sentences(*said)


def _on_refits(reliance: Reliance, ranked: list[Importance]) -> str | None:
    """Returns whether the same inputs lead from refit to refit."""
    leading = ranked[: reliance.leaders]
    if not leading:
        return None
    shares = listed(
        _("{input} in {share}", input=one.name, share=percent(one.leads_in or 0)) for one in leading
    )
    is_steady = all((one.leads_in or 0) >= _STEADY for one in leading)
    return sentences(
        _("Much the same inputs lead from refit to refit.")
        if is_steady
        else _("Which inputs lead changes from refit to refit."),
        n_(
            "Of {refits} refits, first place went to {shares}.",
            "Of {refits} refits, a place among the first {n} went to {shares}.",
            reliance.leaders,
            refits=reliance.refits,
            shares=shares,
        ),
    )


def left_out(result: Result) -> list[str]:
    """Returns the sentences on what was not measured of the first model."""
    return result.reliance[0].left_out if result.reliance else []


def details_conclusion(result: Result) -> str | None:
    """Returns how the importances were measured, or None if the appendix has nothing to show."""
    if not result.importance:
        has_more = result.directions or len(result.effects) > 2  # the body has the first two charts
        return _("This is how the prediction moves with each input.") if has_more else None
    return _(
        "This is permutation importance: an input is shuffled among the {cases}, and the model is scored "
        "again. Inputs that are nearly copies are shuffled together, since each would hide the other."
    )


def how_measured(reliance: Reliance) -> str:
    """Returns the footnote of one model's table."""
    return sentences(
        n_(
            "Each input was shuffled once, among {rows}.",
            "Each input was shuffled {n} times, among {rows}.",
            reliance.shuffles,
            rows=rows(reliance.rows),
        ),
        _("An input is said to matter only if its loss is clear after allowing for the number of inputs."),
    )

"""From one pass of refits to the result's records."""

import logging
from collections.abc import Sequence
from typing import Any

from reportgen.analysis.refits.bias_variance import curve, decompose, instability
from reportgen.analysis.refits.campaign import Campaign
from reportgen.analysis.refits.ledger import Ledger
from reportgen.analysis.refits.moments import losses_for
from reportgen.analysis.refits.recipe import inner_validation
from reportgen.analysis.refits.redaction import outline, without_values
from reportgen.analysis.refits.savings import against_reference, bagging_savings
from reportgen.analysis.refits.scoreboard import Scoreboard
from reportgen.analysis.refits.training_rows import telling_rows
from reportgen.analysis.scoring import bootstrap_for
from reportgen.result.stability import RecipeStudy, Stability
from reportgen.stats.plan import Plan

_MOST_WARNINGS = 5

log = logging.getLogger("reportgen")


def study_refits(campaign: Campaign, plan: Plan) -> dict[str, Any]:
    """The campaign must have run."""
    boards = {name: Scoreboard(campaign, name, plan) for name in campaign.ledgers}
    mains = {name: ledgers.main for name, ledgers in campaign.ledgers.items()}
    first = boards.get(campaign.dataset.reviewed) or next(iter(boards.values()))
    others = [board for board in boards.values() if board is not first]
    is_number = campaign.dataset.target.task == "regression"
    return {
        "refits": [record for board in boards.values() for record in board.records],
        "decompositions": [
            decompose(name, main, loss) for name, main in mains.items() for loss in losses_for(main.like)
        ],
        "stability": Stability(
            recipes=[_study(campaign, board, plan) for board in boards.values()],
            comparisons=[pair for other in others for pair in first.against(other, len(others))],
        ),
        "diversity_decompositions": [
            found
            for name, main in mains.items()
            if main.members
            and (found := main.members.decomposition(name, main.side.weight, is_number=is_number))
        ],
    }


def _study(campaign: Campaign, board: Scoreboard, plan: Plan) -> RecipeStudy:
    name, ledgers, pool = board.model, campaign.ledgers[board.model], campaign.pool
    main = ledgers.main
    if campaign.evidence_is_held_out or main.out_of_bag is None:
        evidence, bootstrap = main.side, bootstrap_for(campaign.split.scored, plan)
    else:
        evidence, bootstrap = main.out_of_bag, bootstrap_for(campaign.train, plan)
    if main.first_error:
        log.warning(
            "%s failed in %d of %d refits. %s", name, main.tried - main.made, main.tried, main.first_error
        )
    features = campaign.train.features
    warnings = _warnings_once(name, campaign.split.warnings[name], list(ledgers.of_recipe()))
    return RecipeStudy(
        model=name,
        requested=main.series.rounds,
        made=main.made,
        failed=main.tried - main.made,
        first_error=main.first_error and without_values(main.first_error, features),
        warnings=[without_values(message, features) for message in warnings],
        scheme=_scheme(campaign, main),
        in_bag_share=main.in_bag_share,
        in_bag_theory=pool.in_bag_theory if main.series.rows is None else main.series.rows / pool.rows,
        instability=instability(main.side),
        training_rows=telling_rows(main, pool, campaign.train.numbers, plan.confidence),
        training_rows_loss=main.side.loss,
        curves=[found for over, points in ledgers.curves.items() if (found := curve(over, points))],
        stopped_early=main.tried < main.series.rounds,
        copies_rows=main.series.rows is None,
        inner_validation=inner_validation(campaign.split.fitted[name].estimator),
        bagging=bagging_savings(evidence, bootstrap),
        reference=against_reference(
            evidence, ledgers.reference.side if ledgers.reference else None, bootstrap
        ),
        overfit=board.overfit(),
    )


def _warnings_once(model: str, of_first_fit: list[str], ledgers: Sequence[Ledger]) -> list[str]:
    """Messages that differ only in their numbers or values are one warning."""
    distinct: dict[str, str] = {}
    for message in [*of_first_fit, *(message for ledger in ledgers for message in ledger.warnings)]:
        distinct.setdefault(outline(message), message)
    shown = list(distinct.values())[:_MOST_WARNINGS]
    for message in shown:
        log.warning("%s: %s", model, message)
    return shown


def _scheme(campaign: Campaign, main: Ledger) -> str:
    pool, rows = campaign.pool, main.series.rows
    source = f"{pool.units:,} {pool.unit}"
    if rows is None:
        words = f"{source} drawn with replacement"
    else:
        about = "" if pool.units == pool.rows else "about "
        words = f"{about}{round(rows):,} rows drawn without replacement from {source}"
    words += ", class by class" if pool.is_stratified else ""
    words += "; the model's seed varies" if main.series.varies_seed else "; the model's seed is fixed"
    return words

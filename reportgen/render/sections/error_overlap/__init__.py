"""Shows how far the errors of an ensemble's members, or of several models, coincide."""

from reportgen.render.display import Display, PageOneOffer, Question, Reply, Section
from reportgen.render.sections.error_overlap import charts, ensembles, wording
from reportgen.render.table import records_table
from reportgen.result.error_overlap import CORRELATED_ERRORS, DiversityDecomposition
from reportgen.wording import N_

DISPLAY = Display(
    body=Section(
        "error_overlap",
        N_("Error overlap"),
        wording.conclusion,
        earns_body=ensembles.are_more_than_two_rivals,
    ),
    appendix=Section("error_overlap_details", N_("Diversity"), wording.details_conclusion),
    charts=lambda result: [charts.overlap_chart(result, overlap) for overlap in ensembles.in_order(result)],
    tables=[
        ensembles.diversity_table,
        ensembles.error_correlations_table,
        records_table(
            "diversity_decompositions", DiversityDecomposition, lambda result: result.diversity_decompositions
        ),
    ],
    page_one=PageOneOffer(
        replies=[Reply(Question.JOINT_FAILURES, wording.joint_failures)],
        findings_under={CORRELATED_ERRORS: Question.JOINT_FAILURES},
        routine_notes=[CORRELATED_ERRORS],
    ),
)

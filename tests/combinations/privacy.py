"""What a report must not hold: a figure for fewer than ten rows, or anything of a single row."""

from tests.combinations.situations import LONE_CATEGORY, LONE_NUMBER

FEWEST_ROWS = 10


def figures_of_few_rows(result):
    """Returns the stored records that give a value for a group of under ten rows.

    As docs/report.md says, the rule does not hold where fewer than ten rows are scored in all.
    """
    if result.rows < FEWEST_ROWS:
        return []
    return [
        record
        for record in _records(result.model_dump())
        if 0 < record.get("n", FEWEST_ROWS) < FEWEST_ROWS and record.get("value") is not None
    ]


def _records(part):
    if isinstance(part, dict):
        yield part
    for child in part.values() if isinstance(part, dict) else part if isinstance(part, list) else ():
        yield from _records(child)


def lone_values_in(text):
    spellings = (LONE_CATEGORY, f"{LONE_NUMBER:,.0f}", f"{LONE_NUMBER:.1f}", f'"{LONE_NUMBER:.0f}')
    return [spelling for spelling in spellings if spelling in text]

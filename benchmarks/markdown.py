"""The studies' tables, written into their pages."""

import re


def markdown(frame):
    if frame.empty:
        return "None."
    lines = [frame.columns, ["---"] * frame.shape[1], *frame.astype(str).to_numpy()]
    return "\n".join("| " + " | ".join(line) + " |" for line in lines)


def percent(shares):
    return shares.map("{:.1%}".format)


def filled(page, tables):
    """The page, with what stands between each <!-- name --> and <!-- end --> made anew."""
    return re.sub(
        r"<!-- (\w+) -->.*?<!-- end -->",
        lambda found: (
            f"<!-- {found[1]} -->\n{tables[found[1]]}\n<!-- end -->" if found[1] in tables else found[0]
        ),
        page,
        flags=re.DOTALL,
    )

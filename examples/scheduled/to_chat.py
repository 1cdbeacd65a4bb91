"""Posts the models that need attention to a chat's incoming webhook, and is silent if there are none.

The webhook's address is a secret, so it comes from the environment.

    reportgen history runs/* --out portfolio.json
    WEBHOOK_URL=... python to_chat.py portfolio.json
"""

import html
import json
import os
import sys
from pathlib import Path
from urllib.request import Request, urlopen


def reasons(model):
    """Returns why a model needs attention; nothing if it does not."""
    verdict = model["verdict"] if model["verdict"] != "pass" else None
    overdue = model["overdue"] and f"overdue since {model['due']}"
    codes = dict.fromkeys(warning["code"] for warning in model["warnings"])
    return [reason for reason in (verdict, overdue, model["problem"], *codes) if reason]


models = json.loads(Path(sys.argv[1]).read_text(encoding="utf-8"))["models"]
lines = [
    f"{model['name']} ({model['owner'] or 'no owner'}): {', '.join(reasons(model))}"
    for model in models
    if reasons(model)
]
if lines:
    # Escaped, since a chat may read a name in angle brackets as a link or a mention.
    text = html.escape("\n".join([f"Needing attention: {len(lines)} of {len(models)}", *lines]), quote=False)
    body = json.dumps({"text": text}).encode()
    urlopen(
        Request(os.environ["WEBHOOK_URL"], body, {"Content-Type": "application/json"}), timeout=30
    ).close()

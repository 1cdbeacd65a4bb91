"""Every message for readers. `python -m tests.render.messages zh` prints those that a catalogue lacks."""

import json
import sys

from babel.messages.extract import DEFAULT_KEYWORDS, extract_from_dir

from reportgen.wording import CATALOGUES

ROOT = CATALOGUES.parents[1]


def all_messages():
    """Each with the file in which it first occurs."""
    methods = [("reportgen/**.py", "python"), ("templates/**.html", "jinja2"), ("templates/**.md", "jinja2")]
    options = {pattern: {"extensions": "jinja2.ext.do", "silent": "false"} for pattern, _ in methods}
    sources = (str(ROOT / "reportgen"), str(ROOT / "templates"))
    found = extract_from_dir(
        ROOT,
        methods,
        options,
        DEFAULT_KEYWORDS | {"n_": (1, 2)},
        directory_filter=lambda folder: folder.startswith(sources),
    )
    places = {}
    for file, _line, texts, *_rest in found:
        for text in [texts] if isinstance(texts, str) else texts:
            places.setdefault(text, file)
    return places


def catalogue(language):
    file = CATALOGUES / f"{language}.json"
    return json.loads(file.read_bytes()) if file.exists() else {}


if __name__ == "__main__":
    known = catalogue(sys.argv[1])
    print(
        json.dumps({text: "" for text in all_messages() if text not in known}, ensure_ascii=False, indent=0)
    )

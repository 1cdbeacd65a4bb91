"""Files in the layouts of promptfoo and lm-evaluation-harness. `marks` holds each model's, by its name."""

import json
from pathlib import Path

STAMP = "2027-01-04T10-00-00.123456"


def write_promptfoo(path, marks, indent=2, tries=1):
    """A name such as `a/2` is the second prompt of the provider a. The answers arrive last test first.

    A mark of -1 is a call that failed. With `tries`, so many marks in a row are of one test.
    """
    records = [
        {
            "prompt": {"raw": "A secret prompt", "label": "A secret prompt"},
            "promptIdx": place,
            "provider": {"id": name.partition("/")[0], "label": ""},
            "response": {"output": "A secret answer"},
            "gradingResult": None if mark < 0 else {"pass": mark > 0, "componentResults": [{"score": mark}]},
            "error": {-1: "API error: 429", 0: "Expected another secret"}.get(mark),
            "failureReason": 1 - mark,
            "score": max(mark, 0),
            "success": mark > 0,
            "testCase": {"vars": {"question": f"Secret {test // tries}"}, "assert": [], "metadata": {}},
            "testIdx": test,
        }
        for place, (name, of_model) in enumerate(marks.items())
        for test, mark in enumerate(map(int, of_model))
    ]
    prompts = [{"raw": "A secret prompt", "provider": name, "metrics": {"score": 1}} for name in marks]
    results = {"version": 3, "prompts": prompts, "results": records[::-1], "stats": {"successes": 1}}
    config = {"tests": [{"vars": {"question": "Why?"}}] * 500}
    Path(path).write_text(json.dumps({"evalId": "x", "results": results, "config": config}, indent=indent))


def write_harness(folder, marks, stamp=STAMP):
    """The first third of the marks are of one subtask, and the rest of another."""
    for name, of_model in marks.items():
        of_model, place = list(map(float, of_model)), Path(folder, name)
        place.mkdir(parents=True, exist_ok=True)
        (place / f"results_{stamp}.json").write_text('{"results": {}}')
        third = len(of_model) // 3
        for task, part in {"mmlu_anatomy": of_model[:third], "mmlu_law": of_model[third:]}.items():
            records = (
                {
                    "doc_id": n,
                    "doc": {"question": "A secret"},
                    "filter": "none",
                    "doc_hash": f"{task}{n}",
                    "acc": mark,
                }
                for n, mark in enumerate(part)
            )
            (place / f"samples_{task}_{stamp}.jsonl").write_text(
                "".join(json.dumps(x) + "\n" for x in records)
            )

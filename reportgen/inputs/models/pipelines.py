"""A Hugging Face pipeline that classifies texts or images, as a model."""

from collections.abc import Mapping
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from reportgen.errors import InputError, flag
from reportgen.inputs.models.networks import BATCH_ROWS, evaluating, label_names_of
from reportgen.inputs.models.wrapped import Wrapped
from reportgen.inputs.names import listing
from reportgen.inputs.tensors import is_instance
from reportgen.stats.arrays import Floats
from reportgen.wording import _

_ROWS_LOOKED_AT = 200
_OF_NUMBERS, _OF_SEVERAL_LABELS = "regression", "multi_label_classification"
"""Values of a model's `problem_type`."""


def is_pipeline(model: Any) -> bool:
    return is_instance(model, "transformers", "Pipeline")


def wrap_pipeline(pipeline: Any) -> Wrapped:
    """Returns the pipeline as a model that gives a score for each class, or stops at another kind."""
    reads_text = is_instance(pipeline, "transformers", "TextClassificationPipeline")
    if not reads_text and not is_instance(pipeline, "transformers", "ImageClassificationPipeline"):
        raise InputError(
            f"A {type(pipeline).__name__} does not classify texts or images by itself. Give {flag('model')} "
            f"a function that calls it, or mark its answers and give those with {flag('item_score')}."
        )
    names, problem = label_names_of(pipeline.model), pipeline.model.config.problem_type
    if problem == _OF_SEVERAL_LABELS or len(set(names)) < len(names):
        raise InputError(
            "The pipeline gives several labels a row, or two of its classes have one name. Give its model's "
            f"scores with {flag('score')}."
        )
    return Wrapped(
        partial(_predict, pipeline, names, reads_text),
        _("a Hugging Face pipeline around {name}", name=type(pipeline.model).__name__),
        pipeline,
        kind="numbers" if problem == _OF_NUMBERS else "classes",
        is_network=True,
        label_names=names,
        choose_columns=_text_column if reads_text else _image_column,
    )


def _text_column(columns: Mapping[Any, "pd.Series[Any]"]) -> list[Any]:
    """Returns the one column of sentences, or else the one of any text, and stops if there are several."""
    tops = {label: values.iloc[:_ROWS_LOOKED_AT].dropna() for label, values in columns.items()}
    texts = {label: top for label, top in tops.items() if len(top) and isinstance(top.iloc[0], str)}
    sentences = [label for label, top in texts.items() if top.str.contains(" ").mean() > 0.5]
    return _only(sentences or list(texts), "text, or the two of a pair in order,")


def _image_column(columns: Mapping[Any, "pd.Series[Any]"]) -> list[Any]:
    """Returns the one column of images, and stops if there are several or none."""
    return _only([label for label, values in columns.items() if np.ndim(values.iloc[0]) >= 2], "images")


def _only(labels: list[Any], content: str) -> list[Any]:
    """Returns the labels if there is just one, and otherwise stops."""
    if len(labels) != 1:
        candidates = f" It could be {listing(labels)}." if labels else ""
        raise InputError(f"Name the pipeline's column of {content} with {flag('features')}.{candidates}")
    return labels


def _predict(pipeline: Any, names: tuple[str, ...], reads_text: bool, features: Any) -> Floats:
    """Returns the pipeline's score for each class, in the order of the model's outputs."""
    inputs = _texts(features) if reads_text else _images(features)
    order, options = np.arange(len(inputs)), {"top_k": len(names), "batch_size": BATCH_ROWS}
    if reads_text:
        order = np.argsort([len(str(text)) for text in inputs], kind="stable")  # like lengths pad least
        can_pad = (
            pipeline.tokenizer.pad_token_id is not None and pipeline.model.config.pad_token_id is not None
        )
        options |= {"truncation": True, "batch_size": BATCH_ROWS if can_pad else 1}
    calls = pipeline.call_count  # by which it decides to warn of too many calls
    try:
        with evaluating(pipeline.model):
            answers = pipeline([inputs[row] for row in order], **options)
    finally:
        pipeline.call_count = calls
    scores = np.empty((len(inputs), len(names)))
    for row, answer in zip(order, answers, strict=True):
        by_name = {entry["label"]: entry["score"] for entry in answer}
        scores[row] = [by_name[name] for name in names]
    return scores


def _texts(features: Any) -> list[Any]:
    """Returns each row's text, or its pair of texts in the form that the pipeline takes."""
    cells = np.asarray(features, dtype=object).reshape(len(features), -1)
    if cells.shape[1] > 2:
        raise InputError(f"It reads one column of text, or a pair. Name them with {flag('features')}.")
    if lacking := sum(not isinstance(cell, str) for cell in cells.flat):
        raise InputError(f"{lacking:,} of the cells that it would read hold no text. Fill or remove them.")
    return [row[0] if len(row) == 1 else {"text": row[0], "text_pair": row[1]} for row in cells]


def _images(features: Any) -> list[Any]:
    """Returns each row's image. An array of bytes, with any colours last, is made one."""
    from PIL import Image  # matplotlib depends on it

    cells = features.iloc[:, 0] if isinstance(features, pd.DataFrame) else features
    if any(isinstance(cell, str) and "://" in cell for cell in cells):
        raise InputError("It would download its images. Give the images, or the paths of their files.")
    return [Image.fromarray(cell) if isinstance(cell, np.ndarray) else cell for cell in cells]

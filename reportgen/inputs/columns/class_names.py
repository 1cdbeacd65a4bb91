"""`--class-names`: what the report calls coded classes, and which class each unnamed column scores."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from reportgen.errors import InputError, flag
from reportgen.inputs.columns.labels import in_natural_order
from reportgen.inputs.names import find_labels, label_key, listing, number_in, spell, tidy
from reportgen.result.data import NO_CLASS


@dataclass(frozen=True)
class ClassNames:
    """The name of each code, in the order of the codes."""

    by_code: Mapping[str, str] = field(default_factory=dict)
    is_list: bool = False
    """The user gave no codes, so they are taken to be 0, 1, 2 and so on."""
    is_given: bool = False
    """The user gave the names, and not a dataset or a model, so it is an error if they do not fit."""

    @classmethod
    def of(cls, option: Any, *, is_given: bool = True) -> "ClassNames":
        """Returns the names in a list, a dictionary, `cat,dog` or `1=cat,2=dog`. None gives no names."""
        if option is None:
            return cls()
        items = _items(option)
        pairs = items if isinstance(items, Mapping) else dict(enumerate(items))
        if pairs and all(_is_whole(name) and not _is_whole(code) for code, name in pairs.items()):
            pairs = {code: name for name, code in pairs.items()}  # as label2id and class_to_idx have them
        names = {spell(code): tidy(name) for code, name in pairs.items()}
        if not names or not all(names.values()):
            raise InputError(
                f"{flag('class_names')} has an empty name. Write it like cat,dog or 1=cat,2=dog."
            )
        # Two classes may share a name, as ImageNet's two cranes do, and must not look like one.
        uses = Counter(map(label_key, names.values()))
        by_code = {
            code: names[code] if uses[label_key(names[code])] == 1 else f"{names[code]} ({code})"
            for code in in_natural_order(list(names))
        }
        return cls(by_code, is_list=not isinstance(items, Mapping), is_given=is_given)

    @property
    def codes(self) -> list[str]:
        return list(self.by_code)

    @property
    def names(self) -> list[str]:
        return list(self.by_code.values())

    def shown(self, classes: Sequence[str]) -> list[str]:
        """Returns what the report calls each of these classes, or stops if the user's names do not fit."""
        real, names = [name for name in classes if name != NO_CLASS], self.names
        places = find_labels(real, self.codes)
        if min(places) < 0:
            if not self.is_given or are_among(real, names):
                return list(classes)
            if self.is_list and len(real) == len(names) and None not in map(number_in, real):
                places = find_labels(real, in_natural_order(real))  # as for classes that count from 1
            elif self.is_list or max(places) < 0:
                raise InputError(
                    f"{flag('class_names')} names the codes {listing(self.codes)}, but the classes are "
                    f"{listing(in_natural_order(real))}. Give each name its code, as in 1=cat,2=dog."
                )
        named = {code: names[place] for code, place in zip(real, places, strict=True) if place >= 0}
        shown = [named.get(code, code) for code in classes]
        if len(set(map(label_key, shown))) < len(shown):
            raise InputError(f"{flag('class_names')} gives one class the code of another. Name every class.")
        return shown

    def of_labels(self, labels: Sequence[str]) -> tuple[str, ...]:
        """Returns the names of the labels, where a row may have several. A list names them in order."""
        is_by_place = self.is_list and len(labels) == len(self.by_code) and not are_among(labels, self.codes)
        return tuple(self.names if is_by_place and not are_among(labels, self.names) else self.shown(labels))

    def code_of(self, label: Any, classes: Sequence[str]) -> Any:
        """Returns the class that the user means by this label, which may be its name or its code."""
        if label is None or not self.by_code or are_among([label], classes):
            return label
        (place,) = find_labels([label], self.shown(classes))
        return label if place < 0 else classes[place]

    def for_classes(self, classes: Sequence[str]) -> "ClassNames":
        """Returns a list of names with its codes settled, if all of these classes count from 1.

        Once a class has been dropped, the others no longer show that.
        """
        from_one = [str(code + 1) for code in range(len(self.by_code))]
        if not self.is_list or not are_among(from_one, classes) or are_among(["0"], classes):
            return self
        return replace(self, by_code=dict(zip(from_one, self.names, strict=True)), is_list=False)

    def as_codes(self, labels: Sequence[Any], classes: Sequence[str]) -> list[Any]:
        """Returns the labels with each name as its code, unless the truth itself has that word."""
        places = zip(labels, find_labels(labels, self.names), find_labels(labels, classes), strict=True)
        return [self.codes[name] if name >= 0 > own else label for label, name, own in places]

    def of_columns(self, width: int, true_classes: Sequence[str]) -> list[str] | None:
        """Returns the class of each of `width` unnamed columns of scores, if the names or the codes tell.

        A sample may lack some of the classes, so there may be more columns than true classes.
        """
        readings = [self.codes, self.names] if len(self.by_code) == width else []
        readings += [[str(first + place) for place in range(width)] for first in (0, 1)]
        return next((reading for reading in readings if are_among(true_classes, reading)), None)


def are_among(labels: Sequence[Any], classes: Sequence[Any]) -> bool:
    """Returns whether every label matches one of the classes."""
    return min(find_labels(labels, classes), default=0) >= 0


def _items(option: Any) -> Mapping[Any, Any] | list[Any]:
    """Returns the option as names by their codes if it gives codes, and otherwise as a list of names."""
    if isinstance(option, Mapping):
        return option
    if not np.iterable(option):
        raise InputError(f"{flag('class_names')} takes a list of names, or a dictionary from codes to names.")
    items = [option] if isinstance(option, str) else list(option)
    if len(items) != 1 or not isinstance(items[0], str):
        return items
    parts = items[0].split(",")
    return dict(part.split("=", 1) for part in parts) if all("=" in part for part in parts) else parts


def _is_whole(value: Any) -> bool:
    return isinstance(value, int | np.integer)

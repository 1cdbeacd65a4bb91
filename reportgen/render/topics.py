"""Finds what each topic shows."""

from reportgen.render.display import Display, PageOneOffer
from reportgen.result.runs import TOPICS_OF_ALL_RUNS
from reportgen.result.topics import topics_in

TOPIC_MODULES = topics_in("reportgen.render.sections")
TOPIC_DISPLAYS: list[Display] = [module.DISPLAY for module in TOPIC_MODULES.values()]
PAGE_ONE_OFFERS: list[PageOneOffer] = [display.page_one for display in TOPIC_DISPLAYS]
OFFERS_OF_ONE_RUN: list[PageOneOffer] = [
    module.DISPLAY.page_one for topic, module in TOPIC_MODULES.items() if topic not in TOPICS_OF_ALL_RUNS
]
"""For a group of training runs, the figures that these offer are of its first run."""

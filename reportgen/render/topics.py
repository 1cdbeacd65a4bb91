"""Finds what each topic shows."""

from reportgen.render.display import Display, PageOneOffer
from reportgen.result.topics import topics_in

TOPIC_MODULES = topics_in("reportgen.render.sections")
TOPIC_DISPLAYS: list[Display] = [module.DISPLAY for module in TOPIC_MODULES.values()]
PAGE_ONE_OFFERS: list[PageOneOffer] = [display.page_one for display in TOPIC_DISPLAYS]

"""What each topic shows: one module for each name in `result.topics.TOPICS`, with its `DISPLAY`.

The sentences here put the result's own outcomes into words, and judge nothing afresh. A topic's template
reaches the module's functions as `topics.NAME`.
"""

"""Rules that read a result and say what needs attention.

Every module or package here is a topic with its `RULES`, except `common`. Start with `common/rule.py`.
"""

"""Attraction and avoidance, after Li et al. 2014. docs/method-together.md gives the reasons.

`clock` puts histories on one clock, `significance` tests one pair against a null model (`shuffle`, `day_swaps`),
and `many` judges the pairs of a group together. `terms` alone is light enough for the web process.
"""

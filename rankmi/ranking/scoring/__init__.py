"""Scoring and ranking rows with a composite index.

A `Formula` defines the index: its indicators, groups, weights and rules. `IndicatorData` pairs the
formula with a table's values and normalises them. The `Scorer` aggregates the normalised values
into scores, and a `ScoredIndex` holds the scores and ranks. The simulations repeat the scoring
under other assumptions, which gives each rank an interval.
"""

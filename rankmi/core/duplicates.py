"""The thresholds at which two features count as near-duplicates.

Exact duplicates need no threshold: their ranks are equal or reversed. Agreement is the measure of
`rankmi.core.agreement`, which runs from 0 to 1 and is lower than Spearman's correlation.
"""

# Above this agreement, two features are reported as near-duplicates.
NEAR_DUPLICATE_AGREEMENT = 0.85

# About the same closeness, for code that has only Spearman's correlation.
NEAR_DUPLICATE_SPEARMAN = 0.96

# Across this range of agreement, a pair's weight in the robust score falls from 1 to 0. A ramp
# keeps a small change in the data from making a score jump.
SCORE_DISCOUNT_RANGE = (0.80, 0.95)

# Across this range, two indicators of a ranking come to share one weight. It is stricter, since
# closely related indicators may each still deserve their own weight.
WEIGHT_SHARING_RANGE = (0.92, 0.99)

# Above this Spearman correlation, a column is skipped together with a published total. It is
# stricter still, since a true component can come close, as income does to a development index.
DUPLICATE_OF_TOTAL_SPEARMAN = 0.99

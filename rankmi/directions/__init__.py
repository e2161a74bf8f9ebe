"""Whether higher or lower values of a feature are better.

The data can only show which features rise and fall together. Which end is better has to come from
outside them: from a direction that the user names, or from a target.
"""

"""Composite indices that the user defines, their audit, and saved indices.

A framework is a table that lists the indicators of an index, with their groups, directions and
weights. It is processed in this order:

1. `sheet` reads the file into lines of named cells.
2. `entries` parses each line, with the help of `treatments` and `cell_numbers`.
3. `tree` works out which entries are groups, and how they nest.
4. `columns` loads the columns of the data that the entries name.
5. `building` resolves the goalposts, directions and weights, and scores the rows. It stops
   at what `unused_columns` and `unit_checks` find.

`audit` checks a framework against the data. `basis` saves any fitted index, whether or not it came
from a framework, and scores new rows with it, with the help of `unrounded_ratios`.
"""

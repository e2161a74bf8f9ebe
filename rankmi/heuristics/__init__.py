"""Every guess that rankmi makes from a name or a value.

The functions here take plain values, such as names, strings and arrays, and return a finding.
They change nothing and raise no errors about options. Their callers decide what to do with a
finding: drop a row, write a note, or stop the run.
"""

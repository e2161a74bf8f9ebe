"""The command line. Each command parses its flags, calls the library, and shows the result.

A command imports pandas, numba and the rest of rankmi only when it runs, so that `--help` and
shell completion answer at once.
"""

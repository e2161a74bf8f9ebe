"""Read files, data frames and arrays into a `Table`.

`frames.as_table` accepts any input. For a file it calls `loading.load_file`, which shows the steps
of reading and is the best starting point.
"""

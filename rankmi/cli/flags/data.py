"""Flags that say how to read the data files, and which of their rows and columns to use."""

import click

from rankmi.cli.flags.base import COUNT, PATH, choice, combine, reading_option, subset_option
from rankmi.cli.flags.parsing import parse_aliases, parse_conditions, parse_order

# Every command takes the FILE argument and these flags.
file = combine(
    click.argument("file", type=PATH, nargs=-1, required=True),
    reading_option(
        "--sep",
        metavar="CHAR",
        help="The column separator: one character, or the word tab or space.  [default: detected]",
    ),
    reading_option(
        "--decimal", type=choice(".", ","), help="The decimal mark.  [default: detected]"
    ),
    reading_option(
        "--encoding",
        metavar="NAME",
        help="The text encoding, such as cp1252, gbk or utf-16.  [default: utf-8]",
    ),
    reading_option(
        "--sheet",
        metavar="NAME|N",
        help="The sheet to read from a workbook.  [default: the first that holds a table]",
    ),
    reading_option(
        "--header-row",
        metavar="N",
        type=COUNT,
        help="The line that holds the column names, counted from 1.",
    ),
    reading_option(
        "--cells",
        metavar="A3:F40",
        help="Read only this range of cells. The end may be left open, as in A3:F.",
    ),
    reading_option("--no-header", is_flag=True, help="The file has no line of column names."),
    reading_option(
        "--no-tidy",
        is_flag=True,
        help="Skip the checks for ambiguous input, such as total rows and missing-value codes, and "
        "read the file as it is. --keep does that for one row or column.",
    ),
    reading_option(
        "--keep",
        metavar="NAME",
        multiple=True,
        help="Take this row or column as it is: no check stops at it, drops it, skips it or reads "
        "one of its numbers as missing. Columns take globs. 'line N' accepts a short row or a "
        "quoted line break there, and 'short rows' accepts every short row.",
    ),
    reading_option(
        "--na-values",
        metavar="[COL=]TEXT",
        multiple=True,
        help="Also treat this text as a missing value: in every column, or with COL= in that "
        "column alone. COL is a name or a glob.",
    ),
    subset_option(
        "--where",
        metavar="COL=VALUE",
        multiple=True,
        callback=parse_conditions,
        help="Keep only the rows that meet this condition. For a numeric column, you can also "
        "use <, <=, > and >=.",
    ),
    subset_option(
        "--where-not",
        metavar="COL=VALUE",
        multiple=True,
        callback=parse_conditions,
        help="Leave out the rows that meet this condition.",
    ),
    subset_option(
        "--drop-rows",
        metavar="FILE",
        type=PATH,
        help="Leave out the rows whose labels are listed in this file, one on each line.",
    ),
    reading_option(
        "--pivot",
        metavar="COL",
        help="Reshape a table from long to wide format. Each distinct value in this column "
        "becomes a column.",
    ),
    reading_option(
        "--values",
        metavar="COL",
        multiple=True,
        help="The column that holds the values for --pivot. If you give several, each row uses "
        "the last one that is not missing. If --time names a column that the file lacks, each of "
        "them is a period instead.",
    ),
    reading_option(
        "--transpose",
        is_flag=True,
        help="Swap rows and columns, for a file that holds one feature in each row.",
    ),
    reading_option(
        "--alias",
        metavar="OLD=NEW",
        multiple=True,
        callback=parse_aliases,
        help="Read the row label OLD as NEW, in every file.",
    ),
    reading_option(
        "--order",
        metavar="COL=low,mid,high",
        multiple=True,
        callback=parse_order,
        help="List the levels of a text column from lowest to highest. COL is a name or a glob.",
    ),
    subset_option(
        "--id",
        metavar="COL",
        multiple=True,
        help="The column that holds the row labels. If several files name it differently, repeat "
        "the flag for each name.",
    ),
    subset_option(
        "--exclude",
        metavar="COL",
        multiple=True,
        help="Leave out these columns, and show none of their cells. Give a name or a glob, and "
        "repeat the flag for more.",
    ),
)

# Every command except `predict` also takes these flags. For `predict`, the model sets the columns.
table = combine(
    file,
    subset_option(
        "--time",
        metavar="COL",
        help="The column that holds the periods, such as years. A ranking is made within each "
        "period.",
    ),
    subset_option(
        "--latest",
        is_flag=True,
        help="With --time, keep one row for each label, with each column's most recent value.",
    ),
    subset_option(
        "--columns",
        metavar="COL",
        multiple=True,
        help="Use only these columns. Give a name or a glob, and repeat the flag for more.",
    ),
    subset_option(
        "--missing",
        type=choice("pairwise", "drop", "error"),
        help="How to handle missing values: compare each pair of columns on the rows where both "
        "have a value, drop the incomplete rows, or stop with an error.  [default: pairwise]",
    ),
    subset_option(
        "--min-overlap",
        metavar="N",
        type=click.IntRange(min=2),
        help="Compare two columns only if both have a value in at least N rows.  "
        "[default: 10, or half of the rows if that is less]",
    ),
)

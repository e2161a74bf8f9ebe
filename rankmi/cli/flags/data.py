"""Flags that say which data to read."""

import click

from rankmi.cli.flags.base import COUNT, PATH, choice, combine, reading_option, subset_option
from rankmi.cli.flags.parsing import parse_conditions, parse_order

file = combine(
    click.argument("file", type=PATH, nargs=-1, required=True),
    reading_option(
        "--sep", metavar="CHAR", help="The separator, tab or space.  [default: detected]"
    ),
    reading_option(
        "--decimal", type=choice(".", ","), help="The decimal mark.  [default: detected]"
    ),
    reading_option(
        "--encoding", metavar="NAME", help="Such as cp1252, gbk or utf-16.  [default: utf-8]"
    ),
    reading_option(
        "--sheet", metavar="NAME|N", help="A workbook's sheet.  [default: the first with a table]"
    ),
    reading_option(
        "--header-row", metavar="N", type=COUNT, help="The line with the names, counted from 1."
    ),
    reading_option(
        "--cells", metavar="A3:F40", help="Only this range; an end may be open, as in A3:F."
    ),
    reading_option("--no-header", is_flag=True, help="The file has no names."),
    reading_option(
        "--no-tidy", is_flag=True, help="Take rows and values as they stand, whatever the doubt."
    ),
    reading_option(
        "--na-values", metavar="TEXT", multiple=True, help="Also count this as missing."
    ),
    subset_option(
        "--where",
        metavar="COL=VALUE",
        multiple=True,
        callback=parse_conditions,
        help="Keep only these rows. Numbers also take <, <=, > and >=.",
    ),
    subset_option(
        "--where-not",
        metavar="COL=VALUE",
        multiple=True,
        callback=parse_conditions,
        help="Leave out these rows.",
    ),
    subset_option(
        "--drop-rows", metavar="FILE", type=PATH, help="Leave out the rows whose labels it lists."
    ),
    reading_option(
        "--pivot", metavar="COL", help="For a long table: its cells become the attributes."
    ),
    reading_option(
        "--values",
        metavar="COL",
        multiple=True,
        help="For --pivot; of several, the last filled counts.",
    ),
    reading_option("--transpose", is_flag=True, help="The attributes are the file's rows."),
    reading_option(
        "--order",
        metavar="COL=low,mid,high",
        multiple=True,
        callback=parse_order,
        help="Give text an order; a name or a glob.",
    ),
    subset_option(
        "--id",
        metavar="COL",
        multiple=True,
        help="The column that names the rows; one for each spelling, in several files.",
    ),
)
table = combine(
    file,
    subset_option("--time", metavar="COL", help="The column of periods; rank ranks within each."),
    subset_option(
        "--columns", metavar="COL", multiple=True, help="Use only these; a name or a glob."
    ),
    subset_option(
        "--exclude", metavar="COL", multiple=True, help="Leave these out; a name or a glob."
    ),
    subset_option(
        "--missing",
        type=choice("pairwise", "drop", "error"),
        help="Use each pair's shared rows, drop rows with gaps, or stop.  [default: pairwise]",
    ),
    subset_option(
        "--min-overlap",
        metavar="N",
        type=click.IntRange(min=2),
        help="Shared rows that a pair needs.  [default: 10]",
    ),
)

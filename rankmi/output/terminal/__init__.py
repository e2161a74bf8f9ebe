"""Results as tables on a terminal.

Each `render_` function takes a result and the terminal's width in characters, and yields the lines
and tables to print. The user's text is always wrapped in `rich.text.Text`, so that rich never reads
it as markup.
"""

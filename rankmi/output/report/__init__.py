"""The HTML report, which needs the `plot` extra.

`report` is the public function. `context` holds what all the sections share, and `page` renders
them. Each section has a function that prepares its data, and a template in `templates/`.
"""

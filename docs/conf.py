"""The settings with which Sphinx builds the manual. `make docs` runs it."""

import dataclasses

from docutils import nodes
from docutils.utils.math.latex2mathml import tex2mathml
from pygments.lexers.special import TextLexer

import rankmi

project = "rankmi"
release = rankmi.__version__

extensions = [
    "myst_parser",
    "numpydoc",
    "sphinx.ext.autodoc",
    "sphinx.ext.autosummary",
    "sphinx_click",
    "sphinx_gallery.gen_gallery",
]
exclude_patterns = ["_build", "_templates"]
templates_path = ["_templates"]
smartquotes = False  # They would turn the two hyphens of an option into a dash.

myst_enable_extensions = ["dollarmath"]
myst_heading_anchors = 4

# The docstrings state each parameter's type in words, and write code between single backticks.
autodoc_typehints = "none"
default_role = "code"
# Each method has its own entry further down the page, so a table of them would only repeat those.
numpydoc_show_class_members = False

sphinx_gallery_conf = {
    "examples_dirs": "../examples",
    "gallery_dirs": "gallery",
    "filename_pattern": r".*\.py",
    "within_subsection_order": "FileNameSortKey",
    "abort_on_example_error": True,
    "download_all_examples": False,
    "write_computation_times": False,
    "show_signature": False,
    "remove_config_comments": True,
}

html_theme = "furo"
html_title = f"rankmi {release}"
html_static_path = ["_static"]
html_css_files = ["manual.css"]
html_show_copyright = False
html_show_sourcelink = False
html_math_renderer = "mathml"


def _write_formula(translator, node: nodes.Element) -> None:
    is_block = isinstance(node, nodes.math_block)
    mathml = tex2mathml(node.astext(), as_block=is_block)
    translator.body.append(f'<div class="math">{mathml}</div>' if is_block else mathml)
    raise nodes.SkipNode


def _hide_result_signature(app, what, name, value, *_) -> tuple[str, None] | None:
    """Show no constructor for a result, since only rankmi's functions make one."""
    is_result = dataclasses.is_dataclass(value) or value is rankmi.Grader
    return ("", None) if is_result else None


def setup(app) -> None:
    app.connect("autodoc-process-signature", _hide_result_signature, priority=100)
    app.add_lexer("csv", TextLexer)
    # Browsers draw MathML themselves, so the site needs no script from the network for formulas.
    app.add_html_math_renderer("mathml", (_write_formula, None), (_write_formula, None))

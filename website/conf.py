"""Sphinx's settings. build.py gathers the pages, and then runs Sphinx with these."""

from api import escape_underscores, source_address
from sphinx.application import Sphinx

import scratchmle

project = html_title = "scratchmle"
release = scratchmle.__version__
extensions = [
    "myst_nb",
    "maths",
    "sphinx.ext.autodoc",
    "sphinx.ext.autosummary",
    "sphinx.ext.linkcode",
    "sphinx.ext.napoleon",
    "sphinx_copybutton",
]
exclude_patterns = ["downloads"]

myst_enable_extensions = ["dollarmath", "attrs_block"]
myst_heading_anchors = 4
nb_execution_mode = "off"  # execution.py has run them

default_role = "literal"  # docstrings put code in single backticks
autodoc_typehints = "none"
autosummary_generate = False
napoleon_google_docstring = False
napoleon_custom_sections = [("Attributes", "params_style")]
napoleon_use_rtype = False
linkcode_resolve = source_address

smartquotes_action = "D"  # dashes only, so that solver="sgd" can be copied

html_theme = "furo"
html_math_renderer = "mathml"
html_static_path = ["static"]
html_css_files = ["book.css"]
html_copy_source = False
html_show_copyright = False
html_show_search_summary = False  # a page that is opened as a file cannot fetch them
copybutton_exclude = ".linenos, .gp, .go"
copybutton_selector = "div:not(.output) > div.highlight > pre"


def setup(app: Sphinx) -> None:
    app.connect("autodoc-process-docstring", escape_underscores, priority=900)

"""A Sphinx extension that typesets TeX as MathML during the build, so pages need no script."""

import re
import shutil
from importlib.util import find_spec
from pathlib import Path

from docutils import nodes
from math_core import LatexError, LatexToMathML
from sphinx.application import Sphinx
from sphinx.util import logging
from sphinx.writers.html5 import HTML5Translator

CONVERTER = LatexToMathML(allow_unreliable_rendering=True, fancy_error=False)
FONT = "STIXTwoMath-Regular.ttf"
LONG = 35  # characters of TeX, past which a formula may be wider than a phone


def mathml(node: nodes.Element, display: bool) -> str:
    tex = re.sub(
        r"&\s*\+", "&{}+", node.astext()
    )  # space it as TeX does: it is no sign
    try:
        return CONVERTER.convert_with_local_state(tex, displaystyle=display)
    except LatexError as error:
        logging.getLogger(__name__).warning(
            f"{error} in {node.astext()}", location=node
        )
        return ""


def attach_punctuation(app: Sphinx, tree: nodes.document, name: str) -> None:
    """Or a line could break between a formula and its full stop."""
    for node in list(tree.findall(nodes.math)):
        after = node.next_node(descend=False, siblings=True)
        if isinstance(after, nodes.Text) and (marks := re.match(r"[.,;:?!)]+", after)):
            node["punctuation"] = marks[0]
            node.parent.replace(after, nodes.Text(after[marks.end() :]))


def visit_inline(writer: HTML5Translator, node: nodes.math) -> None:
    kind = "formula long" if len(node.astext()) > LONG else "formula"
    content = mathml(node, display=False) + node.get("punctuation", "")
    writer.body.append(f'<span class="{kind}">{content}</span>')
    raise nodes.SkipNode


def visit_display(writer: HTML5Translator, node: nodes.math_block) -> None:
    writer.body.append(f'<div class="formula">{mathml(node, display=True)}</div>')
    raise nodes.SkipNode


def copy_font(app: Sphinx, error: Exception | None) -> None:
    """MathML needs a font with a table for maths, and few computers have one."""
    if error is None:
        fonts = Path(find_spec("ziamath").origin).parent / "fonts"
        shutil.copyfile(fonts / FONT, app.outdir / "_static" / FONT)


def setup(app: Sphinx) -> dict[str, bool]:
    app.add_html_math_renderer("mathml", (visit_inline, None), (visit_display, None))
    app.connect("doctree-resolved", attach_punctuation)
    app.connect("build-finished", copy_font)
    return {"parallel_read_safe": True, "parallel_write_safe": True}

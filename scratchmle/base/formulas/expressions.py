"""A factor's Python code, and the columns that it names."""

import ast
import builtins
import re

from formulaic.transforms import TRANSFORMS

from .frames import check_present

MODULES = ("np", "contr")
TEXT_OR_BACKTICKS = re.compile(r"""("(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*')|`([^`]*)`""")


def alias(place: int) -> str:
    """What the code calls a column, whose own name may be a function's, or have spaces."""
    return f"_column_{place}"


def rewritten(code: str, present: list[str]) -> tuple[str, list[str]]:
    """The code with an alias for each column, and the columns in the aliases' order."""
    quoted = TEXT_OR_BACKTICKS.sub(lambda found: found[1] or f"Q({found[2]!r})", code)
    tree = ast.parse(quoted.strip(), mode="eval")
    rewriter = _Rewriter(tree, present)
    return ast.unparse(rewriter.visit(tree)), rewriter.columns


class _Rewriter(ast.NodeTransformer):
    """Only a variable can be a column: never a keyword, a method or a function."""

    def __init__(self, tree: ast.AST, present: list[str]) -> None:
        self.present = present
        self.columns: list[str] = []
        self.local = set()  # the v of `lambda v:` and of `for v in`
        for node in ast.walk(tree):
            if isinstance(node, ast.arg):
                self.local.add(node.arg)
            elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
                self.local.add(node.id)

    def column(self, name: str) -> ast.Name:
        check_present([name], self.present)
        if name not in self.columns:
            self.columns.append(name)
        return ast.Name(alias(self.columns.index(name)), ast.Load())

    def visit_Name(self, node: ast.Name) -> ast.AST:
        if node.id in self.present:  # a local of the same name is renamed with it
            return ast.Name(self.column(node.id).id, node.ctx)
        if node.id in self.local or node.id in TRANSFORMS or hasattr(builtins, node.id):
            return node
        return self.column(node.id)

    def visit_arg(self, node: ast.arg) -> ast.AST:
        return ast.arg(self.column(node.arg).id) if node.arg in self.present else node

    def visit_Attribute(self, node: ast.Attribute) -> ast.AST:
        if isinstance(node.value, ast.Name) and node.value.id in MODULES:
            return node
        return self.generic_visit(node)

    def visit_Call(self, node: ast.Call) -> ast.AST:
        match node:
            case ast.Call(func=ast.Name(id="Q"), args=[ast.Constant(value=name)]):
                return self.column(str(name))
            case ast.Call(func=ast.Name()):
                node.args = [self.visit(argument) for argument in node.args]
                node.keywords = [self.visit(keyword) for keyword in node.keywords]
                return node
        return self.generic_visit(node)

    def visit_BinOp(self, node: ast.BinOp) -> ast.AST:
        self.generic_visit(node)
        if isinstance(node.op, ast.BitXor):  # so that its operands can be checked
            return ast.Call(ast.Name("_xor", ast.Load()), [node.left, node.right], [])
        return node

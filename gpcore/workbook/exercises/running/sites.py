"""The places in a student's code where an edit could go, and how to point at one."""

import ast
import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from .calls import Watch
from .edits import Scope
from .replica import BUILTINS, INERT, Replica, Unit

HOOK = "_edit_"
KERNELS_OWN = r"self\.k\.\w+"  # such as self.k.length_scale, in gp_assignment.py
BARE = "() \n\t"


@dataclass(frozen=True, eq=False)
class Site:
    unit: Unit
    node: Any
    statement: Any  # the innermost that holds the node
    function: Any  # the outermost
    scope: Scope

    @cached_property
    def hooked(self) -> Unit:
        """With a call in place of this expression, so that one compilation serves every edit.

        The lambda is never called. It brings every variable into `locals()`, in inner scopes too.
        """
        names = "".join(f"{name}," for name in self.scope.variables if name.isidentifier())
        return self.unit.edited(self.node, f"{HOOK}(locals(), lambda: ({names}))")

    @cached_property
    def is_term(self) -> bool:
        """Whether this is a statement's whole value, or a term, item or argument of one."""
        return self.node in terms(
            getattr(self.statement, "value", getattr(self.statement, "iter", 0))
        )

    def edited(self, text: str) -> Unit:
        """The unit with this text here, on as many lines as before."""
        lost = self.unit.source(self.node).count("\n") - text.count("\n")
        if isinstance(self.node, ast.stmt):
            return self.unit.edited(self.node, text + "\n" * lost)
        return self.unit.edited(self.node, "(" + text + "\n" * lost + ")")

    def line_of(self, text: str) -> int:
        """The line on which this text first differs from what is there."""
        new, line = (c for c in text if c not in BARE), self.node.lineno
        for character in self.unit.source(self.node):
            line += character == "\n"
            if character not in BARE and character != next(new, None):
                return line
        return self.node.end_lineno if next(new, None) else self.node.lineno

    def quoted(self, line: int) -> str:
        """That line, with this node underlined."""
        code, node = self.unit.lines[line - 1], self.node
        indent = len(code) - len(code.lstrip())
        start = node.col_offset if line == node.lineno else indent
        end = node.end_col_offset if line == node.end_lineno else len(code)
        before, marked = code[indent:start].decode(), code[start:end].decode()
        return f"{code.decode().strip()}\n{' ' * len(before)}{'^' * len(marked)}"


def terms(node: Any) -> list[ast.AST]:
    parts: list[Any] = getattr(node, "elts", None) or getattr(node, "args", [])
    if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Add | ast.Sub):
        parts = [node.left, node.right]
    elif isinstance(node, ast.ListComp | ast.GeneratorExp):
        parts = [node.elt, *(loop.iter for loop in node.generators)]
    elif isinstance(node, ast.Lambda):
        parts = [node.body]
    return [node, *(t for part in parts for t in terms(part))] if isinstance(parts, list) else []


def stored_names(node: ast.AST) -> list[str]:
    """The variables that this code sets, or sets a part of."""
    names = []
    for part in ast.walk(node):
        if isinstance(getattr(part, "ctx", None), ast.Store):
            while isinstance(part, ast.Subscript):
                part = part.value
            names += [ast.unparse(part)] if isinstance(part, ast.Name | ast.Attribute) else []
    return list(dict.fromkeys(names))


def unused(unit: Unit) -> int:
    """How many variables and parameters are never read. Finished work has few."""
    nodes = list(ast.walk(unit.tree))
    read = {n.id for n in nodes if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Load)}
    return len({*stored_names(unit.tree), *(n.arg for n in nodes if isinstance(n, ast.arg))} - read)


def sites_in(
    replica: Replica, units: Sequence[Unit], watch: Watch, constants: Sequence[float]
) -> Iterator[Site]:
    """Every node in a statement that ran."""
    attributes = [n for unit in units for n in stored_names(unit.tree) if n.startswith("self.")]
    frames = {code.co_name: frame for code, frame in watch.frames.items()}
    for unit in units:
        [top] = unit.tree.body
        ran = {line for file, line in watch.lines if file == unit.file}
        for function in top.body if isinstance(top, ast.ClassDef) else [top]:
            nodes = list(ast.walk(function))
            names = [n.arg for n in nodes if isinstance(n, ast.arg)] + stored_names(function)
            if "self" in names:
                used = (ast.unparse(n) for n in nodes if isinstance(n, ast.Attribute))
                names += [*attributes, *(name for name in used if re.fullmatch(KERNELS_OWN, name))]
            names = list(dict.fromkeys([*names, *replica.data, *replica.loans]))
            frame = frames.get(getattr(function, "name", "<lambda>"))
            values = dict(frame.f_locals) if frame else {}
            scalars = [n for n in names if isinstance(values.get(n), float) or "." in n]
            scope = Scope(unit, names, scalars, sizes(values), constants)
            known = {k: v for k, v in (BUILTINS | replica.shared).items() if k not in names}
            for statement, node in editable(function, function, known):
                if ran & set(range(statement.lineno, statement.end_lineno + 1)):
                    yield Site(unit, node, statement, function, scope)


def sizes(values: dict[str, Any]) -> list[str]:
    """An expression for each different length among a function's first few arrays."""
    arrays = [(name, v) for name, v in values.items() if isinstance(v, np.ndarray) and v.ndim]
    lengths = {len(v): name for name, v in reversed(arrays)}
    return [f"len({name})" for name in sorted(lengths.values())[:3]]


def editable(node: Any, statement: Any, known: dict[str, Any]) -> Iterator[tuple[Any, Any]]:
    """Nodes, each with its statement, less signatures, messages, and the names of functions."""
    statement = node if isinstance(node, ast.stmt) else statement
    root = node.value if isinstance(node, ast.Expr) else node
    while isinstance(root, ast.Call | ast.Attribute):
        root = root.func if isinstance(root, ast.Call) else root.value
    is_remark = isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
    if is_remark or known.get(getattr(root, "id", "")) is INERT:
        return
    if isinstance(node, ast.arguments | ast.Assert | ast.JoinedStr):
        return
    if isinstance(node, ast.expr | ast.stmt):
        yield statement, node
    children: Iterable[Any] = ast.iter_child_nodes(node)
    if isinstance(node, ast.FunctionDef):
        children = node.body
    elif isinstance(node, ast.Raise):
        children = []
    elif isinstance(node, ast.Call):
        owner = getattr(node.func, "value", None)
        is_module = owner is None or ast.unparse(owner).partition(".")[0] in known
        children = [
            *([] if is_module and not has_call(owner) else [owner]),
            *node.args,
            *node.keywords,
        ]
    elif isinstance(node, ast.Attribute) and ast.unparse(node).partition(".")[0] in {
        "self",
        *known,
    }:
        children = [node.value] if has_call(node) else []
    for child in children:
        yield from editable(child, statement, known)


def has_call(node: ast.AST | None) -> bool:
    return node is not None and any(isinstance(n, ast.Call | ast.Subscript) for n in ast.walk(node))


def setters(name: str, function: ast.AST, sites: Sequence[Site]) -> list[Site]:
    """The statements of a function that set this variable, or that decide whether it is set."""
    kinds = ast.Assign | ast.AugAssign | ast.For | ast.While | ast.If | ast.Expr
    own = [site for site in sites if site.function is function and isinstance(site.node, kinds)]
    return [
        s
        for s in own
        if name in stored_names(s.node) or s.scope.source(s.node).startswith(f"{name}.")
    ]


def is_overwritten(site: Site, sites: Sequence[Site]) -> bool:
    """Whether a later statement goes on to fill in what this one makes."""
    later = (
        s for name in stored_names(site.statement) for s in setters(name, site.function, sites)
    )
    return any(other.node.lineno > site.statement.lineno for other in later)


def feeders(site: Site, sites: Sequence[Site], right: Collection[str]) -> list[int]:
    """The lines that this expression's value comes through, short of values known to be right."""
    lines, seen, pending = set(), set(right), [site.node]
    while pending:
        for name in {n.id for n in ast.walk(pending.pop()) if isinstance(n, ast.Name)} - seen:
            seen.add(name)
            for other in setters(name, site.function, sites):
                lines.add(other.node.lineno)
                pending.append(other.node)
            helpers = (s for s in sites if getattr(s.function, "name", "") == name)
            lines |= {s.statement.lineno for s in helpers if s.statement is not s.function}
    own = getattr(site.function, "name", "")
    lines |= {s.node.lineno for s in sites if getattr(getattr(s.node, "func", 0), "id", 0) == own}
    return sorted(lines - {site.statement.lineno})

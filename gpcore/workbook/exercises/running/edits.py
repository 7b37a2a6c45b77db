"""The small edits that might undo a slip. They know NumPy, and nothing of any exercise.

Each has a cost: 1 for the commonest slips, 2 for less likely ones, and 3 for something left out.
"""

import ast
import itertools
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

from .replica import Unit

# What an edit changes, as the student is told: "This needs ...".
SIGN = "a change of sign"
FACTOR = "a different factor"
POWER = "a different power or root"
TRANSPOSE = "a transpose, added or removed"
VARIABLE = "another variable"
BRACKETS = "its brackets moved"
OPERATOR = "another operator"
PRODUCT = "another kind of product"
FUNCTION = "another function"
WRAPPER = "a function applied to it"
ORDER = "its parts in another order"
NUMBER = "another number"
SIZE = "a size taken from the inputs, not a fixed one"
AXIS = "another axis"
ARGUMENT = "a change to its arguments"
SHAPE = "another shape"
PART = "another part of the array or the result"
EXTRA = "something taken out"
TERM = "another term"
COPY = "a copy, since the array is changed later"
RETURN = "to be returned"
KEEP = "its result kept in a variable"
INDENT = "another indentation"

SYMBOLS = {
    ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/", ast.MatMult: "@", ast.Pow: "**",
    ast.FloorDiv: "//", ast.BitXor: "^", ast.BitAnd: "&", ast.BitOr: "|", ast.Mod: "%",
}  # fmt: skip
MIX_UPS = {
    "+": {"-": SIGN}, "-": {"+": SIGN}, "*": {"/": OPERATOR, "@": PRODUCT, "**": OPERATOR},
    "/": {"*": OPERATOR}, "@": {"*": PRODUCT}, "**": {"*": OPERATOR}, "//": {"/": OPERATOR},
    "^": {"**": OPERATOR}, "&": {"|": OPERATOR}, "|": {"&": OPERATOR},
}  # fmt: skip
SIBLINGS = [
    "ones eye zeros", "zeros_like ones_like", "sum mean prod trace median max", "sum diag",
    "hstack vstack concatenate column_stack", "trace diag diagonal", "max min", "argmax argmin",
    "maximum minimum", "max maximum", "min minimum", "dot outer multiply kron", "inner outer",
    "matmul multiply", "sin cos", "exp log expm1", "sqrt square", "log log10 log2 log1p",
    "rand randn", "random random_sample standard_normal", "uniform normal", "std var", "tril triu",
    "inv cholesky", "det slogdet", "eig eigh", "solve solve_triangular", "any all", "sort argsort",
    "ppf cdf pdf isf sf", "pdf logpdf logcdf", "ndtr ndtri", "erf erfinv", "add subtract",
    "divide multiply", "logical_and logical_or", "append extend", "int float", "max argmax",
    "sort array",
]  # fmt: skip
KEYWORDS = {
    "sum mean prod max concatenate stack append delete norm argmax": "axis=0 axis=1 axis=-1",
    "cholesky cho_factor solve_triangular": "lower=True",
    "solve_triangular": "trans=1",
    "array zeros zeros_like empty_like full": "dtype=float dtype=int",
    "cdist pdist": "metric='sqeuclidean'",
    "minimize": "jac=True",
    "meshgrid": "indexing='ij'",
}
FACTORS = ("* {}", "/ {}", "* {} ** 2", "/ {} ** 2")
WRAPPERS = [
    (1.1, SIGN, "-{}"), (1.2, TRANSPOSE, "{}.T"), (1.3, FACTOR, "2 * {}"), (1.3, FACTOR, "{} / 2"),
    (1.4, POWER, "{} ** 2"), (1.4, POWER, "np.sqrt({})"), (2, POWER, "1 / {}"),
    (2, WRAPPER, "np.exp({})"), (2, WRAPPER, "np.log({})"), (2, WRAPPER, "np.abs({})"),
    (2, WRAPPER, "np.diag({})"), (2, WRAPPER, "np.linalg.inv({})"), (2.1, WRAPPER, "np.sum({})"),
    (2.1, WRAPPER, "np.mean({})"), (2.1, WRAPPER, "np.trace({})"),
    (2.1, WRAPPER, "np.maximum({}, 0)"), (2.1, WRAPPER, "np.linalg.cholesky({})"),
    (2, SHAPE, "{}[:, None]"), (2.1, SHAPE, "np.ravel({})"), (2, SHAPE, "{}.item()"),
    (2, PART, "{}.x"), (2.2, PART, "{}[0]"), (2.2, PART, "{}[1]"), (2.2, COPY, "{}.copy()"),
    (2.3, TERM, "{} - 1"), (2.3, TERM, "{} + 1"), (2.3, TERM, "1 - {}"),
    (2.3, FACTOR, "np.pi * {}"), (2.4, FACTOR, "2 * np.pi * {}"), (3, TERM, "(1 + {}) / 2"),
    (3, WRAPPER, "np.exp(2 * {})"), (3, WRAPPER, "np.sum({}, axis=-1)"),
    (3, WRAPPER, "np.sum({}, axis=0)"), (3, WRAPPER, "np.diag(np.diag({}))"),
]  # fmt: skip


class Edit(NamedTuple):
    cost: float
    kind: str
    text: str  # to put in place of the node


@dataclass(frozen=True)
class Scope:
    """What an edit may draw on, in one of the student's functions."""

    unit: Unit
    variables: Sequence[str]
    scalars: Sequence[str]  # the variables that hold one real number
    sizes: Sequence[str]  # expressions such as len(x)
    constants: Sequence[float]

    def source(self, node: ast.AST) -> str:
        return self.unit.source(node)

    def replaced(self, node: ast.AST, part: ast.AST, text: str) -> str:
        whole, hole, code = self.unit.span(node), self.unit.span(part), self.unit.text
        before, after = code[whole.start : hole.start], code[hole.stop : whole.stop]
        return f"({before.decode()}{text}{after.decode()})"

    def of(self, node: ast.AST) -> str:
        """The node's text, safe to use inside another expression."""
        bare = isinstance(node, ast.Name | ast.Call | ast.Attribute | ast.Subscript)
        return self.source(node) if bare else f"({self.source(node)})"


def edits(node: ast.AST, scope: Scope, is_term: bool) -> Iterator[Edit]:
    if rule := RULES.get(type(node)):
        yield from rule(node, scope)
    if is_value(node) and not isinstance(node, ast.Constant | ast.Tuple | ast.Dict | ast.Lambda):
        text = scope.of(node)
        yield from (Edit(cost, kind, form.format(text)) for cost, kind, form in WRAPPERS)
        for name in scope.scalars if is_term else ():  # a factor that was left out
            yield from (Edit(2.05, FACTOR, f"{text} {by.format(name)}") for by in FACTORS)
        for size in scope.sizes:
            yield Edit(2.5, FACTOR, f"{text} * np.eye({size})")
            yield from (Edit(2.6, FACTOR, f"{text} {symbol} {size}") for symbol in "*/")


def additions(node: ast.AST, scope: Scope, extra: Sequence[str]) -> Iterator[Edit]:
    """A term or a factor that was left out, or a variable in place of a whole expression."""
    text = scope.of(node)
    for name in [*scope.variables, *extra]:
        yield Edit(3, VARIABLE, name)
        yield from (Edit(3.1, TERM, f"{text} {symbol} {name}") for symbol in "+-")
        yield from (Edit(3.2, FACTOR, f"{text} {by.format(name)}") for by in FACTORS[:2])


def is_value(node: ast.AST) -> bool:
    stored = isinstance(getattr(node, "ctx", None), ast.Store | ast.Del)
    return isinstance(node, ast.expr) and not (stored or isinstance(node, ast.Slice | ast.Starred))


def swaps(items: Sequence[str]) -> Iterator[str]:
    for i, j in itertools.combinations(range(len(items)), 2):
        swapped = list(items)
        swapped[i], swapped[j] = items[j], items[i]
        yield ", ".join(swapped)


def other_operators(symbol: str) -> Iterator[Edit]:
    usual = MIX_UPS.get(symbol, {})
    yield from (Edit(1.2 if kind == OPERATOR else 1, kind, other) for other, kind in usual.items())
    yield from (Edit(2, OPERATOR, other) for other in "+-*/" if other not in {symbol, *usual})


def arithmetic(node: ast.BinOp, scope: Scope) -> Iterator[Edit]:
    symbol, left, right = SYMBOLS.get(type(node.op), "+"), scope.of(node.left), scope.of(node.right)
    for cost, kind, other in other_operators(symbol):
        yield Edit(cost, kind, f"{left} {other} {right}")
    removal = {"**": POWER, "*": FACTOR, "/": FACTOR}.get(symbol, EXTRA)
    yield from (Edit(1.2, removal, operand) for operand in (left, right))
    if symbol in "-/@":
        yield Edit(1.1, ORDER, f"{right} {symbol} {left}")
    if symbol in "*@":
        yield Edit(1.5, PRODUCT, f"np.outer({left}, {right})")
    if symbol in "/@":
        solved = f"{left}, {right}" if symbol == "@" else f"{right}, {left}"
        yield Edit(2, PRODUCT, f"np.linalg.solve({solved})")
    if symbol == "*" and isinstance(getattr(node.left, "op", None), ast.Div):
        top, bottom = (scope.of(part) for _, part in openings(node.left, scope))
        yield Edit(0.9, BRACKETS, f"{top} / ({bottom} * {right})")
    if symbol == "+":
        yield Edit(2, FUNCTION, f"np.concatenate([{left}, {right}])")
    if symbol == "**":
        yield Edit(2, FUNCTION, f"np.linalg.inv({left})")
    if symbol == "/":
        yield Edit(2, FUNCTION, f"{left} * np.linalg.inv({right})")
    for operation, operand in openings(node, scope):
        yield from regrouped(operation, operand, scope)
    if isinstance(node.left, ast.BinOp) and symbol == "@":
        first, middle = scope.of(node.left.left), scope.of(node.left.right)
        yield Edit(2, TRANSPOSE, f"{first}.T @ {middle} @ {right}.T")
        yield Edit(2, ORDER, f"{right} @ {middle} @ {first}")
    if symbol == "@":
        yield Edit(1.6, TRANSPOSE, f"{left}.T @ {right}.T")


def openings(node: ast.AST, scope: Scope) -> Iterator[tuple[Callable[[str], str], ast.AST]]:
    """Each way to see a node as an operation on one of its parts."""
    parts: list[ast.AST] = []
    if isinstance(node, ast.BinOp):
        symbol = SYMBOLS.get(type(node.op))
        yield (lambda text: f"({text} {symbol} {scope.of(node.right)})"), node.left
        yield (lambda text: f"({scope.of(node.left)} {symbol} {text})"), node.right
    elif isinstance(node, ast.UnaryOp):
        parts = [node.operand]
    elif isinstance(node, ast.Call):
        parts = [getattr(node.func, "value", node)] if is_method(node, scope) else [*node.args[:1]]
    elif isinstance(node, ast.Attribute | ast.Subscript):
        parts = [node.value]
    for part in parts:
        yield partial(scope.replaced, node, part), part


def regrouped(operation: Callable[[str], str], operand: ast.AST, scope: Scope) -> Iterator[Edit]:
    """Swap an operation with the one inside it: f(a + b) becomes f(a) + b, and back again."""
    for inner, core in openings(operand, scope):
        yield Edit(1.5, BRACKETS, inner(operation(scope.of(core))))
        for innermost, kernel in openings(core, scope):
            yield Edit(2.4, BRACKETS, inner(innermost(operation(scope.of(kernel)))))


def is_method(call: ast.Call, scope: Scope) -> bool:
    root = call.func
    while isinstance(root, ast.Attribute):
        root = root.value
    is_value = not isinstance(root, ast.Name) or root.id in scope.variables
    return isinstance(call.func, ast.Attribute) and is_value


def unwrapping(node: ast.expr, scope: Scope) -> Iterator[Edit]:
    """Take an operation away, or apply it to less."""
    kind = {ast.UnaryOp: SIGN, ast.Subscript: PART}.get(type(node), EXTRA)
    name = getattr(getattr(node, "func", node), "attr", "")
    for operation, operand in openings(node, scope):
        yield Edit(1.1, {"T": TRANSPOSE, "sqrt": POWER}.get(name, kind), scope.of(operand))
        yield from regrouped(operation, operand, scope)


def call(node: ast.Call, scope: Scope) -> Iterator[Edit]:
    yield from unwrapping(node, scope)
    function, given = scope.of(node.func), [scope.source(argument) for argument in node.args]
    named = [scope.source(keyword) for keyword in node.keywords]
    home, dot, name = function.rpartition(".")

    def called(function: str, *arguments: str) -> str:
        return f"{function}({', '.join(arguments)})"

    everything = [*given, *named]
    yield from (Edit(1.1, ORDER, called(function, swapped, *named)) for swapped in swaps(given))
    for index in range(len(everything)):
        rest = everything[:index] + everything[index + 1 :]
        yield Edit(1.5, AXIS if "axis" in everything[index] else ARGUMENT, called(function, *rest))
    for other in dict.fromkeys(o for s in SIBLINGS if name in s.split() for o in s.split()):
        kind = PRODUCT if other in ("dot", "outer", "multiply") else FUNCTION
        if other != name or home != "np":  # math.exp and max take one number; NumPy's take arrays
            yield Edit(1.1, kind, called(f"{home}{dot}{other}", *everything))
            yield Edit(2, kind, called(f"np.{other}", *everything))
    for functions, options in KEYWORDS.items():
        for option in options.split() if name in functions.split() else ():
            kind = AXIS if "axis" in option else ARGUMENT
            others = [text for text in everything if text.split("=")[0] != option.split("=")[0]]
            yield Edit(
                1.3 if others == everything else 0.9, kind, called(function, *others, option)
            )
    inner = node.args[0] if name == "log" and node.args else None
    if isinstance(inner, ast.Call):  # the log of a product, without the product
        for _, part in openings(inner, scope):
            yield Edit(1, FUNCTION, f"np.linalg.slogdet({scope.source(part)})[1]")
            yield Edit(1, FUNCTION, f"np.log({scope.source(part)}).sum()")
    if len(given) == 2:
        yield Edit(1.5, EXTRA, given[1])
        left, right = map(scope.of, node.args)
        yield from (Edit(2, PRODUCT, f"{left} {symbol} {right}") for symbol in "@*")
        yield Edit(2, FUNCTION, f"scipy.linalg.cho_solve(({left}, True), {right})")
    if name.startswith(("ones", "zeros")):
        yield Edit(1.2, FUNCTION, f"np.eye(len({scope.source(node)}))")
    if name == "sqrt":
        yield Edit(1.5, FUNCTION, called("np.linalg.cholesky", *given))
    if not named:
        yield from (Edit(2.5, ARGUMENT, called(function, *given, v)) for v in scope.variables)


def constant(node: ast.Constant, scope: Scope) -> Iterator[Edit]:
    value = node.value
    if isinstance(value, bool):
        yield Edit(1, ARGUMENT, str(not value))
    elif isinstance(value, int | float) and abs(value) < 1e15:
        near = [2 * value, value / 2, value + 1, value - 1, 0, 1, 2, 0.5]
        yield Edit(1, SIGN, f"{-value}")
        for cost, numbers in [(1.2, near), (2, [-1, -2, value * 1e-8, *scope.constants])]:
            whole = (int(x) if x == int(x) else x for x in numbers if x != value)
            yield from (Edit(cost, NUMBER, f"{number}") for number in whole)
        yield from (Edit(1.5 if value > 2 else 2.5, SIZE, size) for size in scope.sizes)
        yield from (Edit(2.5, VARIABLE, name) for name in scope.variables)
    elif isinstance(value, str) and "->" in value:  # for einsum
        for index, letter in enumerate(value):
            others = sorted({c for c in value if c.isalpha()} - {letter})
            for other in [*others, ""] if letter.isalpha() else ():
                yield Edit(1.5, AXIS, repr(value[:index] + other + value[index + 1 :]))
            swapped = value[:index] + value[index : index + 2][::-1] + value[index + 2 :]
            yield Edit(1.5, AXIS, repr(swapped))
        yield from (Edit(1.5, AXIS, repr(value + letter)) for letter in sorted(set(value)))
    elif isinstance(value, str):
        yield from (Edit(2, ARGUMENT, repr(o)) for o in ("sqeuclidean", "T", "N", "x", "ij"))


def variable(node: ast.Name | ast.Attribute, scope: Scope) -> Iterator[Edit]:
    text = scope.source(node)
    if isinstance(node, ast.Attribute) and text not in scope.variables:
        yield from unwrapping(node, scope)
        yield from (Edit(1, PART, f"{scope.of(node.value)}.{a}") for a in ("x", "shape[0]"))
    yield from (Edit(1.25, VARIABLE, name) for name in scope.variables if name != text)
    if is_value(node):
        yield from (Edit(2.5, NUMBER, number) for number in "01")


def subscript(node: ast.Subscript, scope: Scope) -> Iterator[Edit]:
    yield from unwrapping(node, scope)
    array, parts = scope.of(node.value), getattr(node.slice, "elts", [node.slice])
    texts = [scope.source(part) for part in parts]
    yield from (Edit(1.1, TRANSPOSE, f"{array}[{swapped}]") for swapped in swaps(texts))
    flipped = [":".join(text.split(":")[::-1]) if ":" in text else ":" for text in texts]
    yield Edit(1.3, PART, f"{array}[{', '.join(flipped)}]")
    for index, text in enumerate(texts):
        for cost, other in [
            (1.2, flipped[index]),
            *((2.5, v) for v in scope.variables if ":" in text),
        ]:
            yield Edit(
                cost, PART, f"{array}[{', '.join([*texts[:index], other, *texts[index + 1 :]])}]"
            )
    yield Edit(1.6, PART, f"{array}[np.ix_({', '.join(texts)})]")
    for other in [f":, {texts[0]}", f"{texts[0]}, {texts[0]}", texts[0], "None, :", ":, None"]:
        yield Edit(1.6, PART, f"{array}[{other}]")


def sequence(node: ast.Tuple | ast.List, scope: Scope) -> Iterator[Edit]:
    items, form = [scope.source(item) for item in node.elts], "({},)"
    form = "[{}]" if isinstance(node, ast.List) else form
    yield from (Edit(1.1, ORDER, form.format(swapped)) for swapped in swaps(items))


def comparison(node: ast.Compare, scope: Scope) -> Iterator[Edit]:
    terms = [scope.of(term) for term in [node.left, *node.comparators]]
    if len(terms) == 2:
        for symbol in ("<", ">", "<=", ">=", "==", "!=", "is", "is not"):
            yield Edit(1.2, OPERATOR, f"{terms[0]} {symbol} {terms[1]}")
        for first, second in itertools.combinations(scope.variables[-8:], 2):
            yield Edit(3, VARIABLE, f"{first} == {second}")
    else:
        yield Edit(1.5, OPERATOR, f"({terms[0]} <= {terms[1]}) & ({terms[1]} <= {terms[2]})")


def logic(node: ast.BoolOp, scope: Scope) -> Iterator[Edit]:
    for symbol in (" and ", " or ", " & ", " | "):
        yield Edit(1.2, OPERATOR, symbol.join(map(scope.of, node.values)))


def statement(
    node: ast.Assign | ast.AugAssign | ast.Expr | ast.Raise, scope: Scope
) -> Iterator[Edit]:
    yield Edit(1 if isinstance(node, ast.Raise) else 2.2, EXTRA, "pass")
    if isinstance(node, ast.Raise):
        return
    value = scope.source(node.value)
    if isinstance(node, ast.Expr):
        yield Edit(1, RETURN, f"return {value}")
        yield from (Edit(1.5, KEEP, f"{name} = {value}") for name in scope.variables)
        return
    for name in dict.fromkeys(n.id for n in ast.walk(node.value) if isinstance(n, ast.Name)):
        if len(pieces := re.split(rf"\b{name}\b", value)) > 2:  # the wrong variable throughout
            for other in scope.variables:
                yield Edit(2.1, VARIABLE, scope.source(node).replace(value, other.join(pieces)))
    target = scope.source(node.target if isinstance(node, ast.AugAssign) else node.targets[0])
    yield Edit(1.9, RETURN, f"{scope.source(node)}; return {target}")
    if isinstance(node, ast.AugAssign):
        symbol = SYMBOLS.get(type(node.op), "+")
        for cost, kind, other in [*other_operators(symbol), (1.1, OPERATOR, "")]:
            yield Edit(cost, kind, f"{target} {other}= {value}")
        yield Edit(2, COPY, f"{target} = {target} {symbol} ({value})")
    else:
        yield from (Edit(1.3, OPERATOR, f"{target} {symbol}= {value}") for symbol in "+-")


def block(node: ast.For | ast.While | ast.If, scope: Scope) -> Iterator[Edit]:
    """The last statement of a block may belong after it."""
    *_, last = node.body
    if len(node.body) > 1 and not node.orelse:
        above, _, _ = scope.source(node).rpartition(scope.source(last))
        yield Edit(1.5, INDENT, f"{above.rstrip(' ')}{' ' * node.col_offset}{scope.source(last)}")


RULES: dict[type, Callable[..., Iterator[Edit]]] = {
    ast.BinOp: arithmetic, ast.UnaryOp: unwrapping, ast.Call: call, ast.Constant: constant,
    ast.Name: variable, ast.Attribute: variable, ast.Subscript: subscript, ast.Tuple: sequence,
    ast.List: sequence, ast.Compare: comparison, ast.BoolOp: logic, ast.Assign: statement,
    ast.AugAssign: statement, ast.Expr: statement, ast.Raise: statement, ast.For: block,
    ast.While: block, ast.If: block,
}  # fmt: skip

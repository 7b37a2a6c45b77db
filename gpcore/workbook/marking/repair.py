"""Parse a cell or file so that a syntax error costs only the function, or the line, that has it."""

import ast
import re
import warnings
from contextlib import suppress

from IPython.core.inputtransformer2 import TransformerManager

MAX_REPAIRS = 50
RUNS_ITS_BODY = re.compile(r"\A\s*%%(time|timeit|capture|prun)\b.*")
DEFINITION = re.compile(r"[ \t]*(def|class) +(\w+)")


def syntax_error(source: str) -> SyntaxError | None:
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            compile(source, "<cell>", "exec", dont_inherit=True)
    except SyntaxError as error:
        return error
    except (ValueError, RecursionError, MemoryError):  # a null byte, or absurd nesting
        return SyntaxError("this is not Python source")
    return None


def indentation(line: str) -> str:
    return line[: len(line) - len(line.lstrip())]


def block_ends(lines: list[str], start: int) -> list[int]:
    """Where the block that opens here may end: at the first, unless that is inside a string."""
    ends = []
    for index in range(start + 1, len(lines)):
        line = lines[index]
        is_code = line.strip() and not line.lstrip().startswith(("#", ")", "]", "}"))
        if is_code and len(indentation(line)) <= len(indentation(lines[start])):
            ends.append(index)
            if DEFINITION.match(line) or len(ends) == MAX_REPAIRS:
                return ends
    return [*ends, len(lines)]


def function_error(lines: list[str], start: int, end: int) -> SyntaxError | None:
    """The error in a function or method taken alone, with its line number in the whole."""
    header = "class _:\n" if indentation(lines[start]) else "\n"
    error = syntax_error(header + "\n".join(lines[start:end]))
    if error:
        error.lineno = min(max(start + (error.lineno or 0) - 1, start + 1), end)
    return error


def describe(error: SyntaxError, lines: list[str]) -> str:
    number = min(error.lineno or 1, len(lines))
    cause = re.sub(r" \(detected at line \d+\)| on line \d+", "", error.msg)
    return f"{cause}, in line {number}: {lines[number - 1].strip()[:200]}"


def replace_broken_functions(lines: list[str]) -> None:
    """Each becomes a function that raises its SyntaxError when it is called."""
    start = 0
    while start < len(lines):
        match = DEFINITION.match(lines[start])
        if not match or match[1] == "class":
            start += 1
            continue
        ends = block_ends(lines, start)
        end = next((end for end in ends if not function_error(lines, start, end)), ends[0])
        if error := function_error(lines, start, end):
            body = f"raise SyntaxError({describe(error, lines)!r})"
            stub = f"{indentation(lines[start])}def {match[2]}(*_, **__): {body}"
            lines[start:end] = [stub] + [""] * (end - start - 1)
        start = end


def as_python(source: str) -> str:
    """With IPython's own syntax, such as `files = !ls`, translated as a notebook would."""
    source = RUNS_ITS_BODY.sub("", source)
    blank_lines = source[: len(source) - len(source.lstrip())].count("\n")
    with suppress(SyntaxError, RuntimeError, ValueError):  # left for the repairs below
        return "\n" * blank_lines + TransformerManager().transform_cell(source)
    return source


def repaired(source: str) -> tuple[list[ast.stmt], list[str], list[str]]:
    """The statements that can be saved, the lines they are in, and a note on each line dropped."""
    if syntax_error(source):
        source = as_python(source)
    lines, dropped = source.split("\n"), list[str]()
    if syntax_error(source):
        replace_broken_functions(lines)
    while error := syntax_error("\n".join(lines)):
        dropped.append(f"skipped a syntax error: {describe(error, lines)}")
        start = min(error.lineno or 1, len(lines)) - 1
        if opened := re.search(r"indented block after .* on line (\d+)", error.msg):
            start = int(opened[1]) - 1
        if len(dropped) == MAX_REPAIRS or error.lineno is None:
            return [], lines, ["skipped code that could not be read as Python"]
        end = block_ends(lines, start)[0]
        lines[start:end] = [""] * (end - start)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        return ast.parse("\n".join(lines)).body, lines, dropped

"""Derive a student's copy from a worked notebook."""

import ast
import hashlib
from pathlib import Path

import nbformat
from nbformat import NotebookNode

WORKED_FOLDER = "worked"
STAMP = "gpcore_cells"  # in a copy's metadata, so that an update can tell what the student changed
BLANK_BODY = "raise NotImplementedError  # replace this line with your code"
YOUR_ANSWER = "*Your answer here.* Double-click to edit this cell."


def digest(source: str) -> str:
    return hashlib.sha256(source.replace("\r\n", "\n").strip().encode()).hexdigest()[:12]


def blank(source: str) -> str:
    """An exercise cell without its solution.

    A function keeps its signature and docstring. If it has statements that end in `# answer`, it
    loses only their right-hand sides.
    """
    lines = source.splitlines()
    functions = [node for node in ast.parse(source).body if isinstance(node, ast.FunctionDef)]
    for function in reversed(functions):  # from the bottom, so that line numbers stay true
        answers = [
            node
            for node in ast.walk(function)
            if isinstance(node, ast.Assign)
            and any(line.endswith("# answer") for line in lines[node.lineno - 1 : node.end_lineno])
        ]
        for node in sorted(answers, key=lambda node: -node.lineno):
            target = " " * node.col_offset + ast.unparse(node.targets[0])
            lines[node.lineno - 1 : node.end_lineno] = [f"{target} = ..."]
        if not answers:
            if ast.get_docstring(function) is None:
                raise ValueError(f"The exercise {function.name} needs a docstring.")
            docstring = function.body[0]
            body = " " * docstring.col_offset + BLANK_BODY
            lines[docstring.end_lineno : function.end_lineno] = [body]
    return "\n".join(lines)


def student_copy(path: Path, linked: bool = True) -> NotebookNode:
    """The notebook without solutions, outputs or widget state, and with a link to the original."""
    notebook: NotebookNode = nbformat.read(path, as_version=4)
    notebook.metadata.pop("widgets", None)
    notebook.cells = [c for c in notebook.cells if "worked-only" not in c.metadata.get("tags", ())]
    for cell in notebook.cells:
        tags = cell.metadata.get("tags", ())
        if cell.cell_type == "code":
            cell.outputs, cell.execution_count = [], None
        if "exercise" in tags:
            cell.source = blank(cell.source)
        if "written-answer" in tags:
            cell.source = YOUR_ANSWER
            cell.pop("attachments", None)
    link = (
        f"*This is your own copy. The [worked version]({WORKED_FOLDER}/{path.name}) has every "
        "solution and output.*"
    )
    if linked:
        notebook.cells.insert(1, nbformat.v4.new_markdown_cell(link, id="worked-link"))
    notebook.metadata[STAMP] = {cell.id: digest(cell.source) for cell in notebook.cells}
    return notebook

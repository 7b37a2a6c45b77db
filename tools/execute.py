"""Run notebooks and store their outputs, free of anything particular to this machine."""

import sys
from functools import cache
from pathlib import Path

import nbformat
from nbclient import NotebookClient

from gpcore.workbook.front_ends import WIDGET_VIEW

METADATA = {
    "kernelspec": {"display_name": "Python 3", "language": "python", "name": "python3"},
    "language_info": {"name": "python"},
}


@cache  # nbval has a test for each cell
def needs_yacht(path: Path) -> bool:
    """Whether a chapter's outputs depend on the yacht file, which is not ours to ship."""
    return b"load_yacht(" in path.read_bytes()


def execute(path: Path) -> nbformat.NotebookNode:
    """The notebook, run from top to bottom in its own folder. An error in any cell is raised."""
    notebook: nbformat.NotebookNode = nbformat.read(path, as_version=4)
    client = NotebookClient(
        notebook,
        kernel_name="python3",
        record_timing=False,
        store_widget_state=False,
        coalesce_streams=True,
        shutdown_kernel="immediate",
        resources={"metadata": {"path": str(path.parent)}},
    )
    client.execute()
    return notebook


def store_outputs(path: Path) -> None:
    notebook = execute(path)
    notebook.metadata = nbformat.from_dict(METADATA)
    for cell in notebook.cells:
        for output in cell.get("outputs", []):
            output.get("data", {}).pop(WIDGET_VIEW, None)  # meaningless without its kernel
    nbformat.write(notebook, path)


if __name__ == "__main__":
    for name in sys.argv[1:]:
        print(name, flush=True)
        store_outputs(Path(name))

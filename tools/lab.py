"""Work a real JupyterLab as a reader would: a private server on loopback, and headless Chromium.

with jupyterlab(folder) as lab:
    lab.open("02_covariance.ipynb")
    lab.run_all()
    lab.drag(lab.explorer("explore_covariance()"), "decay α", 0.9)
    lab.page.screenshot(path="screen.png")
"""

import json
import os
import secrets
import shutil
import socket
import subprocess
import sys
import time
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import nbformat
from playwright.sync_api import Locator, Page, sync_playwright

from gpcore.workbook.start import upload_option
from tools.execute import METADATA

CHROMIUM = shutil.which("chromium-headless-shell") or shutil.which("chromium")
PATIENCE = 120  # seconds; only a failure waits this long
QUIET_BROWSER = ["--disable-background-networking", "--disable-component-update"]
SERVER_OPTIONS = [
    "--no-browser",
    "--allow-root",
    "--ip=127.0.0.1",
    "--LabApp.expose_app_in_browser=True",
    "--LabApp.news_url=None",
    "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
    "--LabApp.extension_manager=readonly",
    "--LanguageServerManager.autodetect=False",
    upload_option(),
]
PRIVATE_FOLDERS = [
    "JUPYTER_CONFIG_DIR",
    "JUPYTER_DATA_DIR",
    "JUPYTER_RUNTIME_DIR",
    "JUPYTERLAB_SETTINGS_DIR",
    "JUPYTERLAB_WORKSPACES_DIR",
    "IPYTHONDIR",
]
HANDLE, TRACK = ".noUi-handle, .ui-slider-handle", ".noUi-base, .ui-slider"  # ipywidgets 8, 7
PANEL = "window.jupyterapp.shell.currentWidget"


def write_notebook(path: Path, sources: Iterable[str]) -> None:
    cells = [nbformat.v4.new_code_cell(source) for source in sources]
    nbformat.write(nbformat.v4.new_notebook(cells=cells, metadata=METADATA), path)


class Lab:
    """Every method acts on the notebook in front, and returns when its effect is on the page."""

    def __init__(self, page: Page) -> None:
        self.page = page

    def command(self, name: str, **arguments: Any) -> None:
        script = "async ([name, args]) => { await window.jupyterapp.commands.execute(name, args) }"
        self.page.evaluate(script, [name, arguments])

    def open(self, path: str, kernel: bool = True) -> None:
        preference = {} if kernel else {"shouldStart": False, "shouldReuse": False}
        self.command("docmanager:open", path=path, factory="Notebook", kernelPreference=preference)
        context = f"{PANEL}?.context"
        self.page.wait_for_function(
            f"path => {context}?.path == path && {context}.isReady", arg=path
        )
        if kernel:
            session = f"{PANEL}.sessionContext"
            self.page.wait_for_function(f"() => {session}.kernelDisplayStatus == 'idle'")

    def close(self) -> None:
        """Save the notebook, stop its kernel and close it."""
        self.page.evaluate(
            f"""async () => {{
                const panel = {PANEL};
                await panel.context.save();
                await panel.sessionContext.shutdown();
                panel.dispose();
            }}"""
        )

    def restart(self) -> None:
        self.page.evaluate(f"async () => {{ await {PANEL}.sessionContext.restartKernel() }}")

    def shut_down(self) -> None:
        self.page.evaluate(f"async () => {{ await {PANEL}.sessionContext.shutdown() }}")

    def theme(self, name: str) -> None:
        """Switch to the theme "Light" or "Dark"."""
        self.command("apputils:change-theme", theme=f"JupyterLab {name}")
        self.page.wait_for_selector(
            f"body[data-jp-theme-name='JupyterLab {name}']", state="attached"
        )
        self.page.wait_for_selector("#jupyterlab-splash", state="detached")

    def run_all(self) -> None:
        self.command("notebook:run-all-cells")

    def cell(self, text: str) -> Locator:
        """Select the first code cell whose source holds `text`, and scroll to it."""
        index = self.page.evaluate(
            f"""async text => {{
                const notebook = {PANEL}.content;
                const index = notebook.widgets.findIndex(
                    ({{model}}) => model.type == 'code' && model.sharedModel.source.includes(text));
                if (index < 0) throw Error(`No code cell holds ${{text}}`);
                notebook.deselectAll();
                notebook.activeCellIndex = index;
                await notebook.scrollToItem(index, 'start');
                return index;
            }}""",
            text,
        )
        return self.page.locator(f".jp-Cell[data-windowed-list-index='{index}']:visible")

    def run(self, text: str, retyped: str | None = None) -> Locator:
        """Run the cell that holds `text`, after typing `retyped` over its source, if given."""
        cell = self.cell(text)
        if retyped is not None:
            cell.locator(".cm-content").click()
            self.page.keyboard.press("ControlOrMeta+a")
            self.page.keyboard.insert_text(retyped)  # key by key, the editor would add indents
        self.command("notebook:run-cell")
        return cell

    def upload(self, label: str, path: Path) -> Locator:
        """Pick a file with the upload button of this label. Returns its cell, without waiting."""
        cell = self.cell(label)
        with self.page.expect_file_chooser() as dialog:
            cell.get_by_role("button", name=label).click()
        dialog.value.set_files(path)
        return cell

    def explorer(self, text: str) -> Locator:
        """The live explorer under the cell that holds `text`, wholly in view."""
        explorer = self.cell(text).locator(".gpcore-explorer")
        explorer.locator("img").wait_for()
        explorer.evaluate("node => node.scrollIntoView({block: 'center'})")
        return explorer

    def grab(self, explorer: Locator, label: str) -> tuple[float, float, float]:
        """Press the mouse on a slider's handle. Returns the track's left end, length and height."""
        slider = explorer.locator(".widget-slider", has=self.page.get_by_text(label, exact=True))
        slider.locator(HANDLE).hover()
        self.page.mouse.down()
        track = slider.locator(TRACK).bounding_box()
        assert track is not None
        return track["x"], track["width"], track["y"] + track["height"] / 2

    def drag(self, explorer: Locator, label: str, share: float, steps: int = 1) -> None:
        """Drag a slider this share of the way along its track, and wait for a new picture."""
        before = explorer.locator("img").get_attribute("src")
        left, length, y = self.grab(explorer, label)
        self.page.mouse.move(left + share * length, y, steps=steps)
        self.page.mouse.up()
        explorer.locator(f"img:not([src='{before}'])").wait_for()

    def type(self, explorer: Locator, label: str, text: str) -> None:
        """Click a slider's number, type, and press Enter. Returns when the kernel has read it."""
        box = explorer.get_by_label(f"Type {label}", exact=True)
        box.click()
        self.page.keyboard.type(f"{text}\n")
        self.page.wait_for_function("box => !box.value", arg=box.element_handle())


@contextmanager
def _server(folder: Path, variables: Mapping[str, str]) -> Iterator[str]:
    """JupyterLab's address. It sees none of the user's settings, and leaves none behind."""
    with TemporaryDirectory() as name, socket.socket() as probe:
        home, token = Path(name), secrets.token_hex()
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
        probe.close()
        settings = home / "JUPYTERLAB_SETTINGS_DIR/@jupyterlab/apputils-extension"
        settings.mkdir(parents=True)
        no_news = json.dumps({"fetchNews": "false", "checkForUpdates": False})
        (settings / "notification.jupyterlab-settings").write_text(no_news, encoding="utf-8")
        private = {variable: str(home / variable) for variable in PRIVATE_FOLDERS}
        with (home / "log").open("wb") as log:
            server = subprocess.Popen(
                [sys.executable, "-m", "jupyterlab", f"--port={port}", *SERVER_OPTIONS],
                cwd=folder,
                env={**os.environ, **private, **variables, "JUPYTER_TOKEN": token},
                stdout=log,
                stderr=log,
            )
        try:
            deadline = time.monotonic() + PATIENCE
            # The server writes its address, and after it this page.
            while not any(home.glob("*/jpserver-*-open.html")):
                if server.poll() is not None or time.monotonic() > deadline:
                    said = (home / "log").read_text(encoding="utf-8", errors="replace")
                    raise RuntimeError(f"JupyterLab did not start:\n{said}")
                time.sleep(0.1)
            about = next(home.glob("*/jpserver-*.json")).read_text(encoding="utf-8")
            yield f"{json.loads(about)['url']}lab?token={token}"
        finally:
            server.terminate()  # it stops its kernels first
            server.wait(PATIENCE)


@contextmanager
def jupyterlab(folder: Path, packages: Path | None = None) -> Iterator[Lab]:
    """JupyterLab on `folder`, in a window the size of a small laptop's screen.

    `packages` is a folder made by `pip install --target`, whose contents override those installed.
    """
    if CHROMIUM is None:
        raise RuntimeError("There is no chromium on PATH. On Debian: apt-get install chromium")
    variables = {}
    if packages is not None:
        for name, first in {
            "PYTHONPATH": packages,
            "JUPYTER_PATH": packages / "share/jupyter",
        }.items():
            variables[name] = os.pathsep.join(filter(None, [str(first), os.environ.get(name)]))
    with _server(folder, variables) as address, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=QUIET_BROWSER)
        page = browser.new_page(viewport={"width": 1366, "height": 768})
        page.set_default_timeout(1000 * PATIENCE)
        page.goto(address)
        page.wait_for_selector(".jp-Launcher")
        page.wait_for_selector("#jupyterlab-splash", state="detached")
        yield Lab(page)
        browser.close()

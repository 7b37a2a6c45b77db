"""The workbook in a real JupyterLab. Every wait is for a state of the page, never for a time."""

import io
import subprocess
import sys

import pytest
from PIL import Image, ImageChops
from playwright.sync_api import expect

from tools.lab import CHROMIUM, PANEL, PATIENCE, jupyterlab, write_notebook

pytestmark = pytest.mark.skipif(CHROMIUM is None, reason="there is no chromium on PATH")
expect.set_options(timeout=1000 * PATIENCE)

NO_NOISE = """def covariance_matrix(x, alpha, v0, v1):
    return v0 * np.exp(-alpha * (x[:, None] - x[None, :]) ** 2)"""
COVARIANCE = """from gpcore.workbook.explorers.covariance import explore_covariance
explore_covariance()"""
YACHT = """from gpcore.workbook.explorers.optimisation import explore_optimisation
from gpcore.workbook.yacht import simulated_yacht
explore_optimisation(simulated_yacht())"""
HELD_UP = """import pathlib, time
from gpcore.workbook.explorers import Explorer, Slider, show

class HeldUp(Explorer):
    controls = {"x": Slider("x", 0, 0, 100)}
    pictures = 0

    def backdrop(self, figure):
        pass

    def draw(self, frame, x):
        while x and not pathlib.Path("go").exists():
            time.sleep(0.05)
        self.pictures += x > 0
        frame.number("x", x)
        frame.number("pictures", self.pictures)

show(HeldUp())"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    work = tmp_path_factory.mktemp("browser") / "work"
    command = "import sys; from gpcore.workbook.cli import main; sys.exit(main())"
    subprocess.run([sys.executable, "-c", command, "start", work, "--no-launch"], check=True)
    return work


@pytest.fixture(scope="module")
def lab(folder):
    with jupyterlab(folder) as running:
        yield running


def run_new(lab, path, *sources):
    write_notebook(path, sources)
    lab.open(path.name)
    lab.run_all()


def pixels(explorer):
    picture = explorer.locator("img")
    picture.evaluate("image => image.decode()")
    return Image.open(io.BytesIO(picture.screenshot())).convert("RGB")


def test_a_student_moves_a_slider_and_is_told_what_is_wrong(lab):
    lab.open("02_covariance.ipynb")
    lab.run_all()
    explorer = lab.explorer("explore_covariance()")
    expect(explorer).to_contain_text("amplitude √v₀ 1.41")
    before = pixels(explorer)
    lab.drag(explorer, "signal v₀", 1.05, steps=5)
    expect(explorer).to_contain_text("amplitude √v₀ 2")
    assert ImageChops.difference(before, pixels(explorer)).getbbox()
    expect(explorer).to_be_in_viewport(ratio=0.99)

    expect(lab.cell('check("q2")')).to_contain_text("not attempted", ignore_case=True)
    lab.run("def covariance_matrix(", retyped=NO_NOISE)
    expect(lab.run('check("q2")')).to_contain_text("noise is missing from the diagonal")
    lab.close()


def assert_only_the_still_shows(lab):
    cell = lab.cell("explore_covariance()")
    expect(cell.locator(".jp-RenderedImage img")).to_be_visible()
    expect(cell.get_by_text("A still picture.")).to_be_visible()
    widget = cell.locator(".jp-OutputArea-child").nth(2)
    expect(widget).to_be_attached()
    expect(widget).to_be_hidden()


def test_without_its_kernel_an_explorer_is_a_still_picture(lab, folder):
    run_new(lab, folder / "saved.ipynb", COVARIANCE)
    lab.explorer("explore_")
    expect(lab.cell("explore_").locator(".jp-RenderedImage img")).to_be_hidden()
    expect(lab.cell("explore_").get_by_text("A still picture.")).to_be_hidden()
    lab.close()

    lab.open("saved.ipynb", kernel=False)
    assert_only_the_still_shows(lab)
    lab.close()

    lab.open("saved.ipynb")  # a new kernel, which has never heard of the widget
    lab.cell("explore_").get_by_text("model not found").wait_for(state="attached")
    assert_only_the_still_shows(lab)
    lab.run_all()
    lab.drag(lab.explorer("explore_"), "decay α", 0.9)

    lab.page.evaluate(f"async () => {{ await {PANEL}.sessionContext.restartKernel() }}")
    assert_only_the_still_shows(lab)
    lab.close()


def test_a_fast_drag_skips_to_its_last_position(lab, folder):
    run_new(lab, folder / "drag.ipynb", HELD_UP)
    explorer = lab.explorer("show(")
    left, length, y = lab.grab(explorer, "x")
    lab.page.mouse.move(left + 1.05 * length, y, steps=25)  # while the first picture is held up
    lab.page.mouse.up()
    (folder / "go").touch()
    expect(explorer.locator(".gpcore-readout")).to_contain_text("x 100")
    expect(explorer.locator(".gpcore-readout")).to_have_text("x 100 pictures 2")
    lab.close()


def test_linked_sliders_stay_on_the_path_and_two_cells_stay_live(lab, folder):
    run_new(lab, folder / "linked.ipynb", f"{YACHT}  # first", f"{YACHT}  # second")
    lab.explorer("# second")
    explorer = lab.explorer("# first")
    lab.drag(explorer, "step", 1.05, steps=30)
    expect(explorer).to_contain_text("NLML −153.14")
    lab.drag(explorer, "hull", 0.5)  # by now every value that the browser sent back has arrived
    expect(explorer).to_contain_text("NLML −153.14")
    expect(explorer).not_to_contain_text("left the path")
    lab.close()

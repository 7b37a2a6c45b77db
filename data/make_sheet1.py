"""Write simulated_sheet1.csv, the stand-in for sheet 1's lost file.

The targets are one draw from sheet 1's own model, so the right answer is known. The inputs stop
short of ±10 and leave a gap, so that predictions have somewhere to be unsure.
"""

from pathlib import Path

import numpy as np

from gpcore.workbook.sheets import sheet1_model

ALPHA, V0, V1 = 0.25, 3.0, 0.08
SEED = 2004


def stand_in() -> str:
    rng = np.random.default_rng(SEED)
    x = np.sort(np.concatenate([rng.uniform(-7.5, 1.5, 35), rng.uniform(4, 7.5, 16)])).round(3)
    t = sheet1_model(ALPHA, V0, V1).predict_y(x).sample(1, rng)[0]
    rows = [f"{a:.4f},{b:.4f}" for a, b in zip(x, t, strict=True)]
    return "\n".join(["# Simulated by make_sheet1.py; not the course's data.", "x,t", *rows, ""])


if __name__ == "__main__":
    Path(__file__).with_name("simulated_sheet1.csv").write_text(stand_in(), encoding="utf-8")

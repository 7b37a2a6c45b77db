"""Write mauna_loa_monthly.csv: the weekly CO₂ series of statsmodels, averaged by month."""

from pathlib import Path

from statsmodels.datasets import co2

if __name__ == "__main__":
    weekly = co2.load_pandas().data["co2"].dropna()
    monthly = weekly.groupby([weekly.index.year, weekly.index.month]).mean().round(2)
    path = Path(__file__).with_name("mauna_loa_monthly.csv")
    monthly.rename_axis(["year", "month"]).to_csv(path, lineterminator="\n")

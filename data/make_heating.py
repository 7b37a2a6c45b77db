"""Write simulated_heating.csv: an invented building's gas use every other day, untidy on purpose.

Gas use falls as the day warms, and levels off once only hot water is needed. Wind matters on cold
days, the boiler slowly loses efficiency, and humidity does nothing. The last rows have no reading.
"""

import datetime
from pathlib import Path

import numpy as np

SEED, DAYS, UNREAD = 7, 287, 7
FIRST_DAY = datetime.date(2023, 1, 9)


def heating() -> str:
    rng = np.random.default_rng(SEED)
    day = 2 * np.arange(DAYS)
    temperature = 10 - 8 * np.cos(2 * np.pi * (day - 10) / 365) + rng.normal(0, 3.5, DAYS)
    wind, humidity = rng.gamma(4, 1.1, DAYS), rng.uniform(45, 95, DAYS)
    cold = 1.5 * np.logaddexp(0, (14 - temperature) / 1.5)
    gas = (60 + cold * (9 + 1.4 * wind)) * (1 + day / 3000) + rng.normal(0, 9, DAYS)
    reader = rng.choice(["caretaker", "office", "café"], DAYS)

    def number(value: float, places: int = 1) -> str:
        return f"{value:z.{places}f}".replace(".", ",")

    rows = [
        [
            f"{FIRST_DAY + datetime.timedelta(int(day[i])):%d.%m.%Y}",
            number(temperature[i]),
            "n/a" if i in (40, 41, 150, DAYS - 3) else number(wind[i]),
            number(humidity[i], 0),
            "850",
            "" if i >= DAYS - UNREAD else reader[i],
            "" if i >= DAYS - UNREAD or i == 97 else number(gas[i]),
        ]
        for i in range(DAYS)
    ]
    lines = [";".join(row) for row in rows]
    lines.insert(179, "")  # at the new year
    header = "date;temperature (°C);wind (m/s);humidity (%);floor area (m²);read by;gas (kWh)"
    title = "Simulated by make_heating.py: not real measurements"
    return "\n".join([title, "", header, *lines, "", "The last readings are still to come.", ""])


if __name__ == "__main__":
    Path(__file__).with_name("simulated_heating.csv").write_text(heating(), encoding="utf-8")

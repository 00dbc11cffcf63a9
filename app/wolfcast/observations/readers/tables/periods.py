"""The period that each row of an ordinary table covers, however its columns spell it."""

from datetime import UTC, timedelta, tzinfo

import pandas as pd

from wolfcast.observations.readers.tables.layout import Layout
from wolfcast.observations.readers.tables.names import key
from wolfcast.observations.readers.tables.stamps import DAY, HOUR, Stamps, cadence, on_clock
from wolfcast.observations.readers.tables.table import Cells

_TIME_OF_DAY = r"\d\d?(:\d\d.*|\d\d|\.0| ?[aApP][mM])?"


class Periods:
    """Dates, times, a date beside an hour, or year, month and day apart; starts or ends."""

    def __init__(self, layout: Layout, zone: tzinfo | None = None) -> None:
        self.layout = layout
        self.stamps = Stamps(layout.table, self._text)
        self.zone = zone or layout.table.options.zone
        headers = layout.headers
        self.time = next((name for name in ("time", "time_utc") if name in headers), "time_end")
        self.ends = self.time == "time_end" and "time_end" in headers and "hour" not in headers
        named = [layout.meanings[headers[name]] for name in (self.time, "date") if name in headers]
        if any(known.name == "time_utc" or key(known.unit) in ("utc", "gmt") for known in named):
            self.zone = UTC
        self.hours_end = "hour_ending" in headers or self._counts_to_24()

    def read(self, cells: Cells, series: pd.DataFrame) -> pd.DataFrame:
        """`start`, `utc` and `span`. The rows of one series share the values in `series`."""
        stamps = self.stamps.read(cells)
        timed = stamps["timed"]
        if timed.any() and self._days_at_midnight(stamps):
            timed = timed & False
        if not timed.any():
            start = stamps["wall"] - (DAY if self.ends and stamps["timed"].any() else timedelta(0))
            return pd.DataFrame({"start": start, "utc": False, "span": DAY})
        if self.hours_end:
            stamps["wall"] -= timed * HOUR
        periods = on_clock(cells, stamps[timed], self.zone, series[timed])
        periods["span"] = cadence(series[timed], periods["start"])
        if self.ends:
            periods["start"] -= periods["span"]
        if timed.all():
            return periods
        days = pd.DataFrame({"start": stamps["wall"][~timed], "utc": False, "span": DAY})
        return pd.concat([periods, days]).reindex(cells.lines)

    def _days_at_midnight(self, stamps: pd.DataFrame) -> bool:
        """Spreadsheets and data frames write a day as its midnight. One `time` is still an hour."""
        if self.layout.first("hour", "hour_ending"):
            return False
        if (stamps["wall"].dt.hour > 0).any():
            return False
        return self.stamps.midnights >= (3 if self.time in self.layout.headers else 1)

    def _counts_to_24(self) -> bool:
        """Hours numbered 1 to 24 name their ends. A file with no 0 and no 24 counts from 0."""
        if "hour" not in self.layout.headers:
            return False
        hours: set[str] = set()
        for cells in self.layout.table.chunks():
            hours.update(self.layout.text(cells, "hour").str.extract(r"^(\d\d?)")[0].dropna())
        return {0, 24} & set(map(int, hours)) == {24}

    def _text(self, cells: Cells) -> "pd.Series[str]":
        layout = self.layout
        if not layout.first("date") and layout.first("year") and layout.first("month"):
            year, month, day = (
                _whole(layout.text(cells, name)) for name in ("year", "month", "day")
            )
            date = (year + "-" + month + "-" + day).rename(layout.first("day"))
        elif layout.first("date") or not layout.first(self.time):
            date = layout.text(cells, "date", "day")
        else:
            date = None
        if not layout.first(self.time, "hour", "hour_ending"):
            assert date is not None
            return date
        time = layout.text(cells, self.time, "hour", "hour_ending")
        if date is None:
            return time
        clock = _whole(time).str.replace(r"^(\d\d?)(\d\d)$", r"\1:\2", regex=True)
        if layout.first("minute"):
            clock = clock + ":" + _whole(layout.text(cells, "minute")).str.zfill(2)
        day = date.str.replace(r"[ T]00:00(:00)?$", "", regex=True)
        joined = (day + " " + clock).where(time.str.fullmatch(_TIME_OF_DAY), time)
        return joined.mask(time == "", date).rename(time.name if (date == "").all() else date.name)


def _whole(text: "pd.Series[str]") -> "pd.Series[str]":
    return text.str.removesuffix(".0")

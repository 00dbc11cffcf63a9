"""Stations' clocks, and the day numbers that the store counts in."""

from datetime import UTC, date, datetime, tzinfo

from wolfcast.errors import InvalidError
from wolfcast.observations.readers.options import zone_named

HOUR = 3600
DAY = 24 * HOUR
_EPOCH = date(1970, 1, 1).toordinal()


def zone(name: str | None) -> tzinfo:
    """The zone of an IANA name or a fixed offset such as UTC+05:30. UTC stands in for none."""
    if name is None:
        return UTC
    if (found := zone_named(name)) is None:
        raise InvalidError(
            "unknown_timezone",
            f"{name[:80]!r} is no time zone. Give a name such as Asia/Shanghai, "
            "or an offset such as UTC+05:30.",
        )
    return found


def zone_at(latitude: float, longitude: float) -> str | None:
    """The name of the zone that a point lies in."""
    import tzfpy

    return tzfpy.get_tz(longitude, latitude) or None


def local_now(name: str | None) -> datetime:
    """The time on a station's wall clock."""
    return datetime.now(zone(name)).replace(tzinfo=None)


def day_number(day: date) -> int:
    """Days since 1970-01-01."""
    return day.toordinal() - _EPOCH


def day_of(number: int) -> date:
    """The date of a day number."""
    return date.fromordinal(int(number) + _EPOCH)

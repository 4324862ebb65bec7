"""Points into the table's rows. Everything here runs under `lock_history`."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ingest.changes import ADD_SPAN_FROM, announce
from ingest.columns import Points
from ingest.database import (
    Times,
    TimesDumper,
    binary_cursor,
    bound,
    copy_columns,
    fetch_row,
    from_timestamps,
    to_timestamps,
    unpack_array,
)
from ingest.models import PHONE

EWKB_POINT = np.dtype([("little_endian", "u1"), ("type", "<u4"), ("srid", "<u4"), ("lon", "<f8"), ("lat", "<f8")])
POINT_WITH_SRID = 0x20000001
WGS84 = 4326

ANY_BETWEEN = """
    SELECT FROM ingest_point WHERE owner_id = %(owner)s AND time BETWEEN %(first)s AND %(last)s ORDER BY time LIMIT 1
"""
# The lateral subqueries make this one index probe for each time, whatever the table's statistics say.
COPIES_AT = """
    SELECT array_send(array_agg(time)), array_send(array_agg(position_hash)),
        array_send(array_agg(import_id)), array_send(array_agg(device_id))
    FROM unnest(%(times)s) AS wanted (moment), LATERAL (
        SELECT time, position_hash, import_id, device_id FROM ingest_point WHERE owner_id = %(owner)s AND time = moment
        UNION ALL
        SELECT time, position_hash, import_id, device_id FROM ingest_sparecopy
        WHERE owner_id = %(owner)s AND time = moment
        OFFSET 0
    ) copies
"""
ADD_LONE_POINT = f"""
    WITH point AS (
        INSERT INTO ingest_point (
            owner_id, import_id, time, position_hash, device_id,
            accuracy_m, altitude_m, speed_mps, battery_percent, source, kind, activity, position
        )
        VALUES (
            %(owner)s, {PHONE}, %(time)s, %(hash)s, %(device)s, %(accuracy)s, %(altitude)s, %(speed)s, %(battery)s,
            %(source)s, %(kind)s, %(activity)s::integer::"char", ST_Point(%(lon)s, %(lat)s, {WGS84})
        )
        ON CONFLICT DO NOTHING
        RETURNING time, device_id
    ), counted AS (
        UPDATE accounts_device SET point_count = point_count + 1 WHERE id = (SELECT device_id FROM point)
    )
    {ADD_SPAN_FROM.format("time, time FROM point")}
"""


def insert_points(owner_id: int, points: Points, import_id: int) -> Points:
    """Store distinct points, and return those that were new. The rest are kept as spare copies, once a supplier."""
    if not points:
        return points
    is_known, is_supplied = _find_known(owner_id, points, import_id)
    if new := points[~is_known]:
        copy_columns("ingest_point", point_columns(owner_id, new, import_id))
        devices, counts = np.unique(new.device, return_counts=True)
        add_to_point_counts(dict(zip(devices.tolist(), counts.tolist(), strict=True)))
    if spare := points[is_known & ~is_supplied]:
        copy_columns("ingest_sparecopy", measurements(owner_id, spare, import_id))
    return new


def add_lone_point(owner_id: int, point: Points) -> bool:
    """A phone's usual post, stored and noted in one round trip and not five. Changes nothing unless it is new."""
    columns: dict[str, NDArray[Any]] = {
        "hash": point.position_hash(),
        "device": point.device,
        "accuracy": point.accuracy_m,
        "altitude": point.altitude_m,
        "speed": point.speed_mps,
        "battery": stored_battery(point.battery_percent),
        "source": point.source,
        "kind": point.kind,
        "activity": point.activity,
        "lon": point.lon_deg,
        "lat": point.lat_deg,
    }
    values = {name: column.item() for name, column in columns.items()}
    row = fetch_row(ADD_LONE_POINT, values | {"owner": owner_id, "time": bound(point.time_ms.item())}, prepare=True)
    if row:
        announce(owner_id, was_waiting=row[0], is_from_phone=True)
    return row is not None


def add_to_point_counts(change_by_device: Mapping[int, int]) -> None:
    with binary_cursor() as cursor:
        sql = "UPDATE accounts_device SET point_count = point_count + %s WHERE id = %s"
        cursor.executemany(sql, [(change, device_id) for device_id, change in change_by_device.items()])


def stored_battery(battery_percent: NDArray[np.float32]) -> NDArray[np.float32]:
    return np.where((battery_percent >= 0) & (battery_percent <= 100), np.rint(battery_percent), -1)


def measurements(owner_id: int, points: Points, import_id: int) -> dict[str, NDArray[Any]]:
    return {
        "time": to_timestamps(points.time_ms).astype(">i8"),
        "owner_id": np.array([owner_id], ">i4"),
        "position_hash": points.position_hash().astype(">i4"),
        "device_id": points.device.astype(">i4"),
        "import_id": np.array([import_id], ">i4"),
        "accuracy_m": points.accuracy_m.astype(">f4"),
        "altitude_m": points.altitude_m.astype(">f4"),
        "speed_mps": points.speed_mps.astype(">f4"),
        "battery_percent": stored_battery(points.battery_percent).astype(">i2"),
        "source": points.source.astype(">i2"),
        "kind": points.kind.astype(">i2"),
        "activity": points.activity,
    }


def point_columns(owner_id: int, points: Points, import_id: int) -> dict[str, NDArray[Any]]:
    positions = np.empty(len(points), EWKB_POINT)
    positions["little_endian"], positions["type"], positions["srid"] = 1, POINT_WITH_SRID, WGS84
    positions["lon"], positions["lat"] = points.lon_deg, points.lat_deg
    return measurements(owner_id, points, import_id) | {"position": positions}


def _find_known(owner_id: int, points: Points, import_id: int) -> tuple[NDArray[np.bool_], NDArray[np.bool_]]:
    """Which points are stored already, and which of them the same device has given before, in this import."""
    span = {"owner": owner_id, "first": bound(int(points.time_ms[0])), "last": bound(int(points.time_ms[-1]))}
    is_known, is_supplied = np.zeros((2, len(points)), np.bool_)
    if fetch_row(ANY_BETWEEN, span) is None:
        return is_known, is_supplied
    times = points.time_ms[np.append(True, np.diff(points.time_ms) > 0)]
    with binary_cursor() as cursor:
        cursor.adapters.register_dumper(Times, TimesDumper)
        row: Any = cursor.execute(COPIES_AT, {"owner": owner_id, "times": Times(times)}, binary=True).fetchone()
    timestamps, hashes, imports, devices = map(unpack_array, row, ("i8", "i4", "i4", "i4"))

    def keys(time_ms: NDArray[np.int64], position_hash: NDArray[np.int32]) -> NDArray[np.int64]:
        return (np.searchsorted(times, time_ms) << 32) + position_hash

    offered, stored = keys(points.time_ms, points.position_hash()), keys(from_timestamps(timestamps), hashes)
    rows = np.searchsorted(offered, stored).clip(max=len(points) - 1)
    is_match = offered[rows] == stored
    is_known[rows[is_match]] = True
    is_supplied[rows[is_match & (imports == import_id) & (devices == points.device[rows])]] = True
    return is_known, is_supplied

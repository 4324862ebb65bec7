"""How the person came to where they were last seen."""

import numpy as np

from analysis.expressions import EpochMs
from analysis.models import LastSeen, Rejection
from base.times import from_ms, to_ms
from ingest.columns import Points
from ingest.reading import read_points


def points_leading_to(seen: LastSeen, start_ms: int) -> Points:
    """What the carried device has reported since a moment, less what the filters rejected."""
    points = read_points(seen.owner_id, start_ms, to_ms(seen.seen_at) + 1)
    points = points[points.device == seen.device_id]
    rejections = Rejection.objects.filter(owner_id=seen.owner_id, time__range=(from_ms(start_ms), seen.seen_at))
    rejected = set(rejections.values_list(EpochMs("time"), "position_hash"))
    identities = zip(points.time_ms.tolist(), points.position_hash().tolist(), strict=True)
    return points[np.array([identity not in rejected for identity in identities], bool)]

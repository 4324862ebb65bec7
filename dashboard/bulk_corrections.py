from analysis.core.corrections import TIMELINE_EDITS
from analysis.corrections.editing import request_history, span_of
from analysis.models import Correction
from ingest.changes import record_changes
from ingest.times import to_ms


def note_corrections(owner_id: int, corrections: list[Correction]) -> None:
    """Have the results follow corrections that came or went in this transaction, without waiting for them."""
    spans = (span_of(correction) for correction in corrections if correction.edit in TIMELINE_EDITS)
    record_changes(owner_id, [(to_ms(start), to_ms(end)) for start, end in spans])
    request_history(owner_id, awaited=False)

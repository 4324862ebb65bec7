from dashboard.history.models import IndexedMonth, IndexedTile

__all__ = ["IndexedMonth", "IndexedTile"]

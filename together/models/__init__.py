from together.models.comparisons import Comparison, Disclosure
from together.models.computed import Computed
from together.models.links import Invitation, Link, Share
from together.models.studies import Study

__all__ = ["Comparison", "Computed", "Disclosure", "Invitation", "Link", "Share", "Study"]

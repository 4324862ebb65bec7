from together.models.comparisons import Comparison, Disclosure
from together.models.jobs import Job
from together.models.links import Invitation, Link, Share
from together.models.studies import Study

__all__ = ["Comparison", "Disclosure", "Invitation", "Job", "Link", "Share", "Study"]

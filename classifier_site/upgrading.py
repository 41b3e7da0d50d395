"""The background work that follows an upgrade."""

from documents.curation.rebuild import rebuild_if_outdated
from documents.curation.redacting import redact_if_outdated
from documents.retention.modelling.jobs import replace_outdated_model


def redo_outdated() -> None:
    """Queue new fingerprints, redactions and models in place of those that an earlier release made.

    `serve` and every worker call it as they start, so it does not matter what migrated or restored the data.
    """
    rebuild_if_outdated()
    redact_if_outdated()
    replace_outdated_model()

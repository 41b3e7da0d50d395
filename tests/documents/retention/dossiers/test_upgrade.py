"""Dossiers as the first release stored them."""

import pytest
from django.db import connection
from django.db.migrations.executor import MigrationExecutor

from documents.hooks import Way
from documents.retention.custody.dossiers import set_dossier
from documents.retention.custody.models import Custody
from documents.retention.custody.scheduling import terms_of
from documents.retention.dossiers.listing import find_dossiers
from tests.documents.retention.dossiers.cases import LONG_AGO, filed, kept, mixed_pair, together
from tests.documents.retention.records import make_record


@pytest.mark.django_db(transaction=True)
@pytest.mark.long
def test_the_upgrade_lists_mixed_dossiers_and_changes_no_term(rule):
    mixed = mixed_pair(rule)
    sound = [filed("aurora/apolice", "88", rule, ended=LONG_AGO), filed("aurora/endosso", "88", rule)]
    sound.append(make_record(rule))
    set_dossier(sound[-1], "88", by=None)
    process = make_record(rule, process="23000.012345/2024-11")
    Custody.objects.update(mixed=False)
    before = terms_of(Custody.objects.values_list("pk", flat=True))

    latest = MigrationExecutor(connection).loader.graph.leaf_nodes()
    try:
        MigrationExecutor(connection).migrate([("retention", "0004_disposal")])
    finally:
        MigrationExecutor(connection).migrate(latest)

    assert terms_of(before) == before
    assert [member.dossier_number for member in find_dossiers("mixed")] == ["77-1"]
    assert all("mixes issuers" in kept(document, Way.DISPOSAL) for document in mixed)
    assert kept(sound[0], Way.DISPOSAL) == ""
    assert together(*sound, filed("aurora/sinistro", "88"))
    assert not together(sound[0], filed("boreal/apolice", "88"))
    assert together(process, make_record(process="23000.012345_2024-11"))

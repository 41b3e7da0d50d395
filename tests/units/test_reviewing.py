"""Branches share what is learned, and keep their queues, groups and values apart."""

import pytest
from django.core.files.base import ContentFile
from django.urls import reverse

from core.errors import ForbiddenError
from core.jobs import drain
from documents.bundles.splitting import split_bundle
from documents.bundles.undoing import undo_split
from documents.fields.editing import remove_field
from documents.fields.models import Field
from documents.groups.decisions import confirm_group
from documents.models import Document
from documents.reviewing.queue import claim_next_document
from documents.search.actions import set_unit
from documents.taxonomy.dividing import divide_class, start_division
from models_registry.classes import ensure_class
from tests.documents.reading.samples import pages
from tests.units.branches import POLICY, STRANGE, Branch, signed_in

pytestmark = pytest.mark.django_db


@pytest.fixture
def north():
    return Branch.open("znorte")


@pytest.fixture
def south():
    return Branch.open("zsul")


def arrive(branch, *files):
    documents = [branch.send(file) for file in files]
    drain("read")
    return [Document.objects.get(pk=document.pk) for document in documents]


def test_what_one_branch_teaches_serves_the_other_without_showing_the_example(north, south):
    south.teach_policy()
    (document,) = arrive(north, north.pdf())
    client = signed_in(north.user)

    result = client.get(f"/api/v1/documents/{document.pk}").json()
    assert (result["class"], result["fields"]["referencia"]["value"]) == (POLICY, "znortevalue1")
    page = client.get(reverse("document", args=[document.pk])).text
    assert "Taught outside your units" in page
    assert "zsul" not in page
    with pytest.raises(ForbiddenError):
        remove_field(Field.objects.get(), by=north.user)  # It holds a value that South typed.
    remove_field(Field.objects.get(), by=south.user)


def test_each_branch_reviews_its_own_part_of_a_group_at_the_same_time(north, south):
    theirs, ours = (arrive(branch, branch.pdf(STRANGE), branch.pdf(STRANGE)) for branch in (south, north))
    (group,) = {document.group for document in (*theirs, *ours)}

    assert (claim_next_document(south.user), claim_next_document(north.user)) == (theirs[0], ours[0])
    shown = {document.pk: document.version for document in (*theirs, *ours)}
    confirm_group(group, "acme/recibo", shown=shown, kept=shown, by=north.user)
    assert set(Document.objects.filter(status="confirmed")) == set(ours)


def test_a_branch_divides_a_template_by_its_own_documents(north, south):
    south.teach_policy()
    ours = [str(north.learn(north.pdf(), POLICY).pk) for _ in range(2)]
    node, theirs = ensure_class(POLICY), [str(pk) for pk in south.documents.values_list("pk", flat=True)]

    run = start_division(node, "normal", by=north.user)
    assert sorted(pk for group in run.result["groups"] for pk in group) == sorted(ours)
    (child,) = divide_class(node, [("v2", [*theirs, *ours])], by=north.user)
    assert {str(document.pk) for document in child.documents.all()} == set(ours)


def test_a_part_that_went_to_another_unit_is_hidden_and_keeps_the_split(north, south, staff):
    (whole,) = arrive(north, ContentFile(pages("primeira", "segunda"), "maço.pdf"))
    kept, moved = split_bundle(whole, [2], by=north.user)
    set_unit(Document.objects.filter(pk=moved.pk), south.user.unit_names[0], by=staff)
    client = signed_in(north.user)

    assert client.get(f"/api/v1/documents/{whole.pk}/split").json()["parts"] == [str(kept.pk)]
    for name in ("document", "bundle-undo"):
        assert moved.filename not in client.get(reverse(name, args=[whole.pk])).text
    assert str(whole.pk) not in signed_in(south.user).get(reverse("document", args=[moved.pk])).text
    with pytest.raises(ForbiddenError):
        undo_split(whole, by=north.user)

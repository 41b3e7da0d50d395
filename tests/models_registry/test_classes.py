import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.errors import RefusedError
from models_registry.classes import ensure_class, search_classes, slug_of, within
from models_registry.models import TemplateClass

pytestmark = pytest.mark.django_db


def test_names_become_slugs_and_stay_beside_them():
    leaf = ensure_class(" Açaí Seguros / Apólice  Auto/v1.2 ")
    assert (leaf.path, leaf.full_name) == (
        "acai-seguros/apolice-auto/v1-2",
        "Açaí Seguros / Apólice Auto / v1.2",
    )
    assert ensure_class("acai-seguros/APOLICE AUTO/v1-2") == leaf
    assert TemplateClass.objects.count() == 3


def test_a_slug_stays_as_given():
    assert ensure_class("acme--policy").path == "acme--policy"


def test_a_class_is_found_by_a_display_name_that_is_not_its_slug():
    assert ensure_class("aurora", ["Aurora Seguros"]) == ensure_class("Aurora Seguros")


@pytest.mark.parametrize("path", ["", " / ", "a/../b", "---", "a/b/c/d/e/f/g", "x" * 101])
def test_an_unusable_path_is_refused(path):
    with pytest.raises(RefusedError):
        ensure_class(path)
    assert not TemplateClass.objects.exists()


@given(st.text())
def test_a_slug_is_one_segment_and_its_own_slug(name):
    slug = slug_of(name)
    assert "/" not in slug
    assert slug_of(slug) == slug


def test_search_ignores_accents_and_puts_leaves_first():
    ensure_class("Acme/Apólice/v1")
    assert [node.path for node in search_classes("APOLI acm")] == ["acme/apolice/v1", "acme/apolice"]


def test_within_leaves_out_a_sibling_with_a_longer_name():
    ensure_class("acme/a/x")
    ensure_class("acme-two/b")
    below = TemplateClass.objects.filter(within(ensure_class("acme"), "parent"))
    assert [node.path for node in below] == ["acme/a", "acme/a/x"]

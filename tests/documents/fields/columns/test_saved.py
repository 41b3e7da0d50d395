import pytest
from django.http import QueryDict
from django.urls import reverse
from django.utils import translation

from core.models import AuditEntry, Role, Unit, User
from core.units import confine_user, unit_named
from documents.deletion.erasing import erase_documents
from documents.fields.columns import saving
from documents.fields.columns.asking import Asked
from documents.fields.columns.counts import view_counts
from documents.fields.columns.following import views_naming
from documents.fields.columns.models import SavedView, views_for
from documents.fields.demo import fill_views_demo
from documents.fields.doctypes.editing import save_type
from documents.fields.doctypes.models import DocumentType, Member
from documents.fields.models import Field
from documents.hooks import Way
from documents.taxonomy.editing import merge_class, rename_class
from documents.units import merge_unit, rename_unit
from models_registry.classes import ensure_class


@pytest.fixture
def save(staff):
    def create(query, name="Minha", by=staff, **options):
        return saving.create_view(name, QueryDict(query), by=by, **options)

    return create


def said(response):
    return [str(message) for message in response.context["messages"]]


def test_a_view_is_saved_updated_renamed_and_deleted(client, api, staff, policy, listed):
    policy("cheap", premio="1.00")
    policy("dear", premio="9.00")
    opened = client.post(f"{reverse('view-save')}?to.premio=5&after=x", {"name": " Baratas "}, follow=True)
    view = SavedView.objects.get()
    assert (view.query, opened.context["view_is_changed"]) == ("to.premio=5", False)
    assert f'data-count="view-{view.pk}"' in client.get(reverse("saved-views")).text
    assert (listed(f"view={view.pk}"), view_counts(staff)[view.pk].number) == (["cheap"], 1)
    assert listed(f"view={view.pk}&q=dear") == []

    client.post(f"{reverse('view-update', args=[view.pk])}?from.premio=5&editing={view.pk}")
    client.post(reverse("view-rename", args=[view.pk]), {"name": "Caras", "shared": "on"})
    parameters = {"from.premio": ["5"]}
    assert api("", "views")["items"] == [
        {"id": view.pk, "name": "Caras", "shared": True, "parameters": parameters, "count": 1, "lost": []}
    ]
    client.post(reverse("view-delete", args=[view.pk]))
    assert not SavedView.objects.exists()
    details = list(AuditEntry.objects.filter(action__startswith="view_").values_list("details", flat=True))
    assert len(details) == 4 and "aras" not in str(details)


@pytest.mark.parametrize(
    ("query", "name", "message"),
    [("", "MINHA", "already called"), ("", "…", "needs a letter"), ("from.nada=1", "Nova", "“nada”")],
)
def test_a_bad_view_is_not_saved(client, save, query, name, message):
    save("")
    response = client.post(f"{reverse('view-save')}?{query}", {"name": name}, follow=True)
    assert (message in said(response)[0], SavedView.objects.count()) == (True, 1)


def test_who_sees_and_who_changes_a_view(client, api, save, staff, archivist, admin):
    private, shared = save("", by=archivist), save("", "Nossa", by=archivist, shared=True)
    assert (list(views_for(staff)), api(f"view={private.pk}")["reason"]) == ([shared], "no_view")
    for route in ("view-update", "view-rename", "view-delete"):
        assert client.post(reverse(route, args=[private.pk])).status_code == 404
        assert "Only whoever saved" in said(client.post(reverse(route, args=[shared.pk]), follow=True))[0]
    assert saving.rename_view(shared, "De todos", shared=True, by=admin).owner == archivist

    colleague = User.objects.create_user("colega", role=Role.STAFF)
    for user, unit in ((archivist, "Sul"), (colleague, "Sul"), (staff, "Norte")):
        confine_user(user, [unit_named(unit, by=None)], by=None)
    assert [list(views_for(user)) for user in (staff, colleague, admin)] == [[], [shared], [shared]]


def test_actions_take_what_the_page_showed_though_the_view_changes(client, policy, save):
    policy("a", premio="1.00")
    view = save("to.premio=5")
    assert (
        f'{reverse("selection-bin")}?to.premio=5&amp;editing={view.pk}"'
        in client.get(view.get_absolute_url()).text
    )


def test_a_view_follows_renamed_and_merged_types_templates_and_units(policy, save, listed, admin):
    south, north = unit_named("Filial Sul", by=None), unit_named("Norte", by=None)
    document = policy("a", unit="Filial Sul", premio="1.00")
    policy("b", "Duna/Vida/v1", unit="Filial Sul", premio="1.00")
    target = ensure_class("Aurora/Auto/v2")
    policy("c", "Aurora/Auto/v2", premio="1.00")
    query = f"view={save(f'type=Auto&template={document.template_class_id}&unit=sul&to.premio=1').pk}"
    save_type("Automóvel", DocumentType.objects.get(key="auto"), by=admin)
    rename_class(document.template_class, "Antiga", by=admin)
    rename_unit(south, "Porto Alegre", by=admin)
    assert listed(query) == ["a"]
    merge_unit(south, north, by=admin)
    merge_class(document.template_class, target, by=admin)
    assert listed(query) == ["a"]


def test_a_view_names_the_field_that_a_merge_has_parted_from_its_own(client, policy, save, admin):
    old, new = (policy(name, f"Aurora/Auto/{name}", premio="1.00") for name in ("v1", "v2"))
    for document, convention in ((old, "en"), (new, "br")):
        Field.objects.filter(template_class=document.template_class).update(convention=convention)
    address, warning = save("to.premio=5").get_absolute_url(), "does not look at premio_2."
    assert warning not in client.get(address).text
    merge_class(old.template_class, new.template_class, by=admin)
    page = client.get(address)
    assert (page.context["page"].documents, warning in page.text) == ([new], True)
    assert warning not in client.get("/documents/?to.premio_2=5").text


def test_a_list_without_values_in_its_address_does_not_load_the_fields(staff, django_assert_num_queries):
    with django_assert_num_queries(0):
        Asked(QueryDict("q=apolice"), staff).check()


def test_a_view_says_what_it_lost_and_lists_nothing(client, api, policy, save, staff):
    unit_named("Sul", by=None)
    policy("a.pdf", premio="1.00")
    node = ensure_class("Duna")
    views = [save(query, query) for query in ("type=Auto", f"template={node.pk}", "unit=Sul", "to.premio=5")]
    for rows in (DocumentType.objects, Field.objects, Unit.objects):
        rows.all().delete()
    node.delete()
    for view, name in zip(views, ("“Auto”", "“Duna”", "“Sul”", "“premio”"), strict=True):
        page = client.get(view.get_absolute_url())
        assert (name in page.text, "a.pdf" in page.text) == (True, False)
        assert name in api(f"view={view.pk}")["message"]
        assert name in client.get(reverse("saved-views")).text
    assert view_counts(staff) == {}


def test_a_view_does_without_a_lost_column(client, policy, save, listed):
    policy("a", premio="1.00")
    view = save("column=premio&sort=-premio")
    Field.objects.all().delete()
    Member.objects.all().delete()
    assert listed(f"view={view.pk}") == ["a"]
    assert "no longer shows or sorts by premio:" in client.get(view.get_absolute_url()).text


def test_a_persons_name_goes_with_their_last_document(client, policy, save, admin):
    first, last = (policy(name, segurado="Zélia Brum", cpf="12345678909") for name in "ab")
    policy("c", segurado="Ana", premio="1.00")
    gone = [save(query, f"Zélia {n}") for n, query in enumerate(("q=zelia brum", "is.cpf=123.456.789-09"))]
    named, other = save("to.premio=5", "Da Zélia Brum"), save("q=ana", "Outra")
    assert (views_naming("ZELIA BRUM"), views_naming("12345678909")) == ([gone[0], named], [gone[1]])
    erase_documents([first.pk], Way.ERASURE, by=admin)
    assert not SavedView.objects.filter(erased=True).exists()
    erase_documents([last.pk], Way.ERASURE, by=admin)
    assert list(SavedView.objects.filter(erased=False).order_by("pk")) == [named, other]
    assert (
        list(SavedView.objects.filter(erased=True).values_list("name", "query", "texts"))
        == [("", "", [])] * 2
    )
    assert "was erased" in client.get(gone[0].get_absolute_url()).text
    client.force_login(admin)
    assert "Da Zélia Brum" in client.post(reverse("person"), {"person": "zelia brum"}).text
    client.post(reverse("view-delete", args=[named.pk]))
    assert views_naming("Zélia Brum") == []


def test_the_demos_view_is_named_in_the_readers_language(policy, staff):
    policy("a", fim_vigencia="2020-01-01")
    fill_views_demo()
    with translation.override("pt-br"):
        assert [view.title for view in views_for(staff)] == ["Fim de vigência em 30 dias"]

"""A customer's page. Its address names a document and a field, so that no log holds a CPF."""

import uuid

from django.contrib import messages
from django.http import HttpResponse, QueryDict
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.debug import sensitive_post_parameters
from django.views.decorators.http import require_http_methods, require_safe

from core.access import EVERYONE, Request, allow
from core.errors import RefusedError
from core.web import valid_ids
from documents.access import document_for
from documents.fields.customers.finding import holding_documents, values_with
from documents.fields.customers.gathering import gather
from documents.fields.customers.numbers import number_in, read_number
from documents.fields.doctypes.business import business_values
from documents.fields.values import values_of
from documents.readers.models import Act
from documents.readers.recording import record_read


@allow(EVERYONE)
@sensitive_post_parameters("number")
@require_http_methods(["GET", "HEAD", "POST"])
def look_up(request: Request) -> HttpResponse:
    if request.method != "POST":
        return render(request, "customers/look_up.html")
    typed = request.POST.get("number", "")
    try:
        number = read_number(typed)
    except RefusedError as error:
        return render(request, "customers/look_up.html", {"typed": typed, "error": error}, status=400)
    newest = holding_documents(request.user, number, 1).ids
    if value := values_with(request.user, number).filter(document__in=newest).first():
        return redirect(reverse("customer", args=[value.document_id], query={"field": value.name}))
    return _page(request, number, request.POST)


@allow(EVERYONE)
@require_safe
def customer(request: Request, pk: uuid.UUID) -> HttpResponse:
    document = document_for(request.user, pk)
    if name := request.GET.get("field"):
        value = next((one for one in values_of(document) if one.name == name), None)
    else:
        value = business_values([document])[document.pk].taxpayer
    if not (number := number_in(value.value) if value else ""):
        messages.warning(request, _("That document has no customer's CPF or CNPJ among its values."))
        return redirect("customers")
    return _page(request, number, request.GET)


def _page(request: Request, number: str, asked: QueryDict) -> HttpResponse:
    after, mentions_after = (
        next(iter(valid_ids([asked.get(key, "")])), None) for key in ("after", "mentions")
    )
    found = gather(request.user, number, after, mentions_after)
    record_read(request, found.shown, Act.FETCHED)
    context = {"customer": found, "after": after, "mentions_after": mentions_after}
    return render(request, "customers/customer.html", context)

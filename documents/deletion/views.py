import uuid

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.http import url_has_allowed_host_and_scheme
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from core.access import EVERYONE, Request, allow
from documents.deletion.examples import confirm_example
from documents.views.common import showing_refusal


@allow(EVERYONE)
@require_POST
def make_example(request: Request, pk: uuid.UUID) -> HttpResponse:
    version, back = request.POST.get("version", ""), request.POST.get("next", "")
    with showing_refusal(request):
        confirm_example(pk, int(version[:9]) if version.isdecimal() else 0, by=request.user)
        messages.success(request, _("The document is now an example of its template."))
    is_ours = back.startswith("/") and url_has_allowed_host_and_scheme(back, allowed_hosts=None)
    return redirect(back if is_ours else reverse("document", args=[pk]))

"""Creates and updates the accounts of people who come through single sign-on."""

import re
import unicodedata
from itertools import count

from django.db import transaction
from django.utils.translation import gettext_lazy as _

from core.accounts import change_user, create_user, end_access
from core.audit import Action
from core.errors import ForbiddenError
from core.models import SignInPolicy, User
from core.signin.claims import Person
from core.signin.mappings import Grant, grant_for

REFUSED = Action("sign_in_refused", _("Refused a single sign-on"))

LONGEST_NAME = 140  # Leaves room for a number.


def account_of(person: Person) -> User:
    """Find the account by issuer and subject, or create it, and give it what the groups grant today.

    Someone whom they grant nothing is refused, and loses the sessions and tokens that they had.
    """
    with transaction.atomic():
        SignInPolicy.locked()  # Two first sign-ins at once make one account.
        user = User.objects.filter(issuer=person.issuer, subject=person.subject).first()
        try:
            if user and not user.is_active:
                raise ForbiddenError("deactivated", str(_("Your account here is deactivated.")))
            grant = grant_for(person)
        except ForbiddenError as error:
            refusal = error
        else:
            return _follow(user, grant) if user else _create(person, grant)
        if user:
            end_access(user, by=None)
            REFUSED.record(None, user.pk, reason=refusal.code)
    raise refusal


def _follow(user: User, grant: Grant) -> User:
    if (user.role, set(user.units.all())) != (grant.role, grant.units):
        change_user(user, role=grant.role, active=True, units=grant.units, by=None)
    return user


def _create(person: Person, grant: Grant) -> User:
    user = create_user(_free_username(person.name), grant.role, units=grant.units, by=None)
    user.issuer, user.subject = person.issuer, person.subject
    user.save(update_fields=["issuer", "subject"])
    return user


def _free_username(wanted: str) -> str:
    name = (
        re.sub(r"[^\w.@+-]+", "-", unicodedata.normalize("NFKC", wanted))[:LONGEST_NAME].strip("-") or "user"
    )
    names = (name if number == 1 else f"{name}-{number}" for number in count(1))
    return next(one for one in names if not User.objects.filter(username__iexact=one).exists())

from ninja import Router

from core.access import REVIEWERS
from core.api import Token

router = Router(tags=["fields"], auth=Token(REVIEWERS), by_alias=True)

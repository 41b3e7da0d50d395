from ninja import Router

from core.access import EVERYONE
from core.api import Token

router = Router(tags=["handover"], auth=Token(EVERYONE))

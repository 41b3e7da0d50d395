"""Every sample template, by class path."""

from documents.samples.template import Template
from documents.samples.wording import aurora, boreal, cerrado, duna

TEMPLATES: dict[str, Template] = aurora.TEMPLATES | boreal.TEMPLATES | cerrado.TEMPLATES | duna.TEMPLATES

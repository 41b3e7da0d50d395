"""The forms that upload a table and choose its columns."""

from typing import Any

from django import forms
from django.utils.functional import lazy
from django.utils.text import format_lazy
from django.utils.translation import gettext_lazy as _

from core.errors import RefusedError
from core.models import User
from core.tables import Table
from documents import processes
from documents.retention.history.imports import BACKLOG, HISTORY
from documents.retention.history.labels import read_label_map
from documents.retention.history.texts import METHOD_B_LABEL, METHOD_B_TEXT
from documents.retention.models import Edition
from documents.retention.uploads import page_limit, uploaded_table

USES = {HISTORY: ("text", "label", "date"), BACKLOG: ("text", "id", "date", "unit", "process")}
_COLUMNS = {
    "text": (_("Text, plain or HTML"), (METHOD_B_TEXT, "text", "texto", "conteudo", "content")),
    "label": (_("Label: a rule’s code or a period"), (METHOD_B_LABEL, "label", "rotulo", "codigo", "prazo")),
    "id": (_("Id"), ("id", "external_id", "protocolo", "numero")),
    "date": (_("Document’s date"), ("date", "data")),
    "unit": (_("Unit"), ("unit", "unidade", "setor")),
    "process": (_("Process number"), processes.COLUMNS),
}


class UploadForm(forms.Form):
    file = forms.FileField(
        label=_("Table"),
        help_text=format_lazy(
            "{} {}",
            _("CSV, gzipped CSV, XLSX, XLS or ODS, with one document a row."),
            lazy(page_limit, str)(),
        ),
    )
    kind = forms.ChoiceField(
        label=_("What it holds"),
        choices=[
            (HISTORY, _("History: labelled documents to learn from")),
            (BACKLOG, _("Backlog: unlabelled documents that need a rule")),
        ],
    )

    def __init__(self, *args: Any, viewer: User | None = None, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        if viewer and viewer.is_confined:
            kind: Any = self.fields["kind"]
            kind.choices = [choice for choice in kind.choices if choice[0] == BACKLOG]


class ColumnsForm(forms.Form):
    def __init__(self, table: Table, kind: str, *args: Any) -> None:
        super().__init__(*args)
        self.uses = USES[kind]
        for use in self.uses:
            label, usual = _COLUMNS[use]
            required = use in ("text", "label")
            choices = [
                ("", _("Choose a column") if required else _("None")),
                *((c, c) for c in table.columns),
            ]
            self.fields[use] = forms.ChoiceField(
                label=label, choices=choices, required=required, initial=table.find(*usual)
            )
        if kind == HISTORY:
            self.fields["edition"] = forms.ModelChoiceField(
                Edition.objects.filter(retired=False),
                label=_("Edition of the codes"),
                required=False,
                empty_label=_("Any"),
            )
            self.fields["label_map"] = forms.FileField(
                label=_("Label map (optional)"),
                required=False,
                help_text=_("A table with the columns “label” and “code”, if your labels are not codes."),
            )

    def clean_label_map(self) -> dict[str, str]:
        if not (file := self.cleaned_data["label_map"]):
            return {}
        try:
            return read_label_map(uploaded_table(file), file.name)
        except RefusedError as error:
            raise forms.ValidationError(error.message) from error

    def choices(self) -> dict[str, Any]:
        values = self.cleaned_data
        return {
            "columns": {use: values[use] for use in self.uses if values[use]},
            "label_map": values.get("label_map", {}),
            "edition": values["edition"].pk if values.get("edition") else None,
        }

"""Compiles the translations, so that nobody needs gettext to install Triagem, and redaction's word lists."""

import runpy
import sys
from pathlib import Path
from typing import Any

import polib
from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class CompileTranslations(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        # Importing the module would import its package, whose dependencies a build lacks.
        sys.path.insert(0, self.root)
        made = runpy.run_path(str(Path(self.root, "documents/privacy/wordlists.py")))["write_lists"]()
        for source in Path(self.root).glob("classifier_site/locale/*/LC_MESSAGES/*.po"):
            # Beside its source, because an editable install reads it from the checkout.
            compiled = source.with_suffix(".mo")
            polib.pofile(str(source)).save_as_mofile(str(compiled))
            made.append(compiled)
        # Git ignores these files, so Hatch would leave them out.
        build_data["artifacts"] += [f"/{path.relative_to(self.root).as_posix()}" for path in made]

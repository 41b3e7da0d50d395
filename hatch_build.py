"""Compiles the translations at every build, so that nobody needs gettext to install Triagem."""

from pathlib import Path
from typing import Any

import polib
from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class CompileTranslations(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        for source in Path(self.root).glob("classifier_site/locale/*/LC_MESSAGES/*.po"):
            # Beside its source, because an editable install reads it from the checkout.
            compiled = source.with_suffix(".mo")
            polib.pofile(str(source)).save_as_mofile(str(compiled))
            # Git ignores the file, so Hatch would leave it out.
            build_data["artifacts"].append(f"/{compiled.relative_to(self.root).as_posix()}")

from typing import Any

from django.core.management import CommandError, CommandParser

from core.commands import TriagemCommand, printable
from documents.retention.history import command as importing
from documents.retention.history.texts import read_texts
from documents.retention.modelling import command as training
from documents.retention.suggesting import suggest_for_texts
from documents.retention.suggestions.knowledge import current_knowledge

BATCH = 500


class Command(TriagemCommand):
    help = "Import labelled history, train a retention model, or suggest rules for a table's rows."

    def add_arguments(self, parser: CommandParser) -> None:
        actions = parser.add_subparsers(dest="action", required=True)
        importing.add_arguments(actions.add_parser("import", help="load labelled history"))
        training.add_arguments(actions.add_parser("train", help="train, evaluate and register a model"))
        suggest = actions.add_parser("suggest", help="suggest a rule for each row, storing nothing")
        suggest.add_argument("file", help=importing.FORMATS)
        suggest.add_argument("--sheet", default="", metavar="NAME", help=importing.SHEET)
        suggest.add_argument("--text-column", help="the column of HTML or plain text (default: html)")
        suggest.add_argument("--no-caution", action="store_true", help="always give the likeliest rule")
        suggest.add_argument("--json", action="store_true", help="print a JSON line for each row")

    def handle(self, *args: Any, **options: Any) -> None:
        if options["action"] == "suggest":
            self._suggest(options)
        else:
            (importing if options["action"] == "import" else training).handle(self, options)

    def _suggest(self, options: dict[str, Any]) -> None:
        texts = read_texts(options["file"], options["text_column"], options["sheet"], self.say)
        cautious = False if options["no_caution"] else None
        known = current_knowledge()
        for start in range(0, len(texts), BATCH):
            batch = texts[start : start + BATCH]
            for found in suggest_for_texts(batch, cautious=cautious, explain=False, known=known):
                if found.rule is None:
                    raise CommandError("The schedule has no rule that can be suggested.")
                line = {
                    "label": found.rule.code,
                    "confidence": round(found.confidence or 0.0, 6),  # 0 where the source gives none.
                    "subject": found.rule.subject,
                    "source": found.source,
                }
                if options["json"]:
                    others = [known.rules[known.places[pk]].code for pk, _chance in found.alternatives]
                    self.write_json(line | {"unfamiliar": found.unfamiliar, "alternatives": others})
                else:
                    self.stdout.write("\t".join(printable(str(value)) for value in line.values()))

from documents import hooks
from documents.fields import reports, values
from documents.fields.tables import correcting, editing, exports, forgetting, grids, jobs
from documents.fields.tables.models import TableRule
from documents.storage import positions


def register() -> None:
    hooks.AFTER_CLASSIFICATION.append(jobs.follow_documents)
    hooks.AFTER_REASSIGNMENT.append(editing.follow_class)
    positions.AFTER_RECOGNITION.append(jobs.follow_recognition)
    hooks.ERASE.append(forgetting.hand_rules_over)
    hooks.REDACTED_STORES["table_rules"] = hooks.Store(TableRule.objects.all, forgetting.redact_rule)
    hooks.RESULT_PARTS["tables"] = grids.public_tables
    values.DOUBTS["tables"] = grids.flagged_grids
    values.SEEN.append(grids.seen_marks)
    reports.SHEETS.append(exports.table_sheets)
    values.APPROVING.append(correcting.approve_tables)
    values.SEARCHABLE.append(grids.searchable_cells)

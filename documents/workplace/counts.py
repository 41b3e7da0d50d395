"""The numbers beside the sidebar's entries and the tabs. Each goes through the gate and is capped."""

from core.models import User
from documents.access import visible
from documents.fields.columns.counts import view_counts
from documents.handover.exporting import new_to_export
from documents.listing import Tally, tally
from documents.retention.custody.listing import in_view
from documents.retention.protection.questions import documents_in, open_questions
from documents.retention.records import waiting_records
from documents.workplace.failures import failures
from documents.workplace.queues import count_queues, total


def counts_for(user: User) -> dict[str, Tally]:
    counts = {f"view-{pk}": count for pk, count in view_counts(user).items()}
    if counted := count_queues(user):
        counts |= {waiting.queue.key: waiting.count for waiting in counted}
        counts |= {"inbox": total(counted), "exports": new_to_export(user)}
    if user.decides_retention:
        records = tally(visible(user, waiting_records()))
        questions = tally(visible(user, documents_in(open_questions())))
        counts |= {
            "records": records,
            "questions": questions,
            "retention": Tally(records.number + questions.number),
            "due": tally(visible(user, in_view("due"))),
        }
    if user.is_admin:
        failed = {f"failed-{failure.route}": failure.count for failure in failures()}
        every = sum(count.number for count in failed.values())
        jobs = failed.get("failed-jobs", Tally()).number
        counts |= {**failed, "failed": Tally(every), "failed-connections": Tally(every - jobs)}
    return counts

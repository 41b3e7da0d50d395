"""Wires the parts together: every kind of job, and every listener in the order in which it is called."""

from importlib import import_module

from django.apps import AppConfig

# Sub-packages with jobs and pages of their own.
PARTS = (
    "bundles",
    "conflicts",
    "curation",
    "deletion",
    "groups",
    "inflow",
    "mailboxes",
    "reports",
    "scans",
    "search",
    "taxonomy",
    "webhooks",
)
# Importing these makes their kinds of job and report known to the workers.
JOBS = (
    "figures",
    "jobs",
    *(f"{part}.jobs" for part in PARTS),
    "fields.jobs",
    "fields.desk.oversight",
    "fields.desk.weighing",
    "fields.doctypes.following",
    "fields.tables.jobs",
    "fields.tables.teaching",
    "mail.opening",
    "handover.following",
    "retention.jobs",
    "retention.disposal.execution",
    "retention.dossiers.deciding",
    "retention.history.jobs",
    "retention.modelling.comparison",
    "retention.modelling.jobs",
    "retention.modelling.loop",
    "retention.schedule.previews",
)


class DocumentsConfig(AppConfig):
    name = "documents"

    def ready(self) -> None:
        for module in JOBS:
            import_module(f"documents.{module}")
        register_listeners()


def register_listeners() -> None:
    # Models cannot be imported before the apps are ready.
    from core.jobs import CHORES
    from documents import figures, hooks, listing
    from documents.bundles.jobs import check_for_bundles
    from documents.conflicts.jobs import follow_parties
    from documents.conflicts.opening import examine_decision
    from documents.disputes.standing import mark_held_for
    from documents.fields import editing, forgetting, knowledge, reports, values
    from documents.fields import jobs as field_jobs
    from documents.fields.columns import finding
    from documents.fields.columns import following as saved_views
    from documents.fields.desk import sampling
    from documents.fields.doctypes import following as doctypes
    from documents.fields.doctypes import lending
    from documents.fields.doctypes import results as checks
    from documents.fields.doctypes.overview import untaught_fields
    from documents.fields.models import Rule
    from documents.fields.tables import correcting, exports, grids, reading, teaching
    from documents.fields.tables import editing as table_editing
    from documents.fields.tables import forgetting as table_forgetting
    from documents.fields.tables import jobs as table_jobs
    from documents.fields.tables.models import TableRule
    from documents.groups.jobs import regroup
    from documents.handover import following as handover
    from documents.handover.listing import MARKS
    from documents.handover.showing import public_readiness
    from documents.jobs import keep_sketches
    from documents.mail import opening
    from documents.mail import standing as mail
    from documents.mailboxes import managing as mailboxes
    from documents.mailboxes.jobs import resume_checks
    from documents.readers.seals import tend_reads
    from documents.retention import redacting, renaming
    from documents.retention.custody import field_uses, guard, messages, splits, standing
    from documents.retention.custody.dossiers import follow_process
    from documents.retention.disposal.batches import follow_erasure
    from documents.retention.dossiers import mixed
    from documents.retention.history.imports import forget_file_names
    from documents.retention.jobs import follow_records, refresh_suggestions, resume_suggestions
    from documents.retention.modelling.jobs import replace_outdated_model
    from documents.retention.protection import staff_acts
    from documents.scans.jobs import recognise_if_classed
    from documents.search import lists
    from documents.storage import positions
    from documents.supervision import backlog
    from documents.units import drop_emptied_units
    from documents.webhooks.events import announce_values
    from documents.webhooks.jobs import forget_deliveries
    from models_registry.corpus import outdated_texts

    hooks.AFTER_CLASSIFICATION[:] = [
        follow_records,
        opening.follow_messages,
        standing.follow_documents,
        field_uses.follow_issuers,
        staff_acts.follow_bin,
        field_jobs.follow_documents,
        keep_sketches,
        check_for_bundles,
        follow_parties,
        regroup,
        recognise_if_classed,
        table_jobs.follow_documents,
        doctypes.follow_documents,
        handover.follow_documents,
    ]
    hooks.AFTER_CHECKING[:] = [handover.follow_ids]
    positions.AFTER_RECOGNITION[:] = [field_jobs.follow_recognition, table_jobs.follow_recognition]
    hooks.AFTER_TEACHING[:] = [examine_decision]

    # Spot checks are drawn last, once the type has taken the flags off optional fields.
    values.AFTER_MANY_VALUES[:] = [
        field_uses.follow_values,
        announce_values,
        doctypes.follow_values,
        sampling.follow_values,
        handover.follow_values,
    ]
    values.DOUBTS.update(tables=grids.flagged_grids, checks=checks.failures)
    values.SEEN[:] = [grids.seen_marks, checks.failure_marks]
    values.APPROVING[:] = [correcting.approve_tables, checks.accept_failures]
    values.SEARCHABLE[:] = [grids.searchable_cells]
    reports.SHEETS[:] = [exports.table_sheets]
    knowledge.BORROWED[:] = [lending.borrowed_reader]
    reading.BORROWED[:] = [lending.borrowed_tables]
    teaching.AFTER_LESSON[:] = [doctypes.follow_table]
    hooks.UNTAUGHT_FIELDS[:] = [untaught_fields]
    lists.READER[:] = [finding.read_list]
    hooks.RESULT_PARTS.update(
        fields=values.public_values, tables=grids.public_tables, checks=checks.public_checks
    )

    hooks.LISTED_PARTS[:] = [public_readiness]
    listing.MARKS.update(MARKS | backlog.FILTERS)

    hooks.AFTER_INDEXING[:] = [standing.follow_documents, handover.follow_details]
    hooks.AFTER_REDATING[:] = [staff_acts.follow_date]
    hooks.IN_PROCESS[:] = [follow_process]
    hooks.UNIT_RENAMED[:] = [
        renaming.follow_unit,
        mailboxes.follow_unit,
        handover.follow_unit,
        saved_views.follow_unit,
    ]
    hooks.MESSAGE_RECEIVED[:] = [opening.queue_opening]
    hooks.AFTER_SPLIT[:] = [splits.hand_down]
    hooks.BEFORE_REJOINING[:] = [splits.take_back]

    # A template gets its type before fields and tables are carried over.
    hooks.AFTER_REASSIGNMENT[:] = [
        doctypes.follow_class,
        standing.follow_classes,
        field_uses.follow_merge,
        editing.follow_class,
        table_editing.follow_class,
    ]
    hooks.AFTER_TREE_CHANGE[:] = [standing.follow_classes, staff_acts.follow_tree, doctypes.follow_tree]

    # Standing holds come first, so that the others find what those take in.
    hooks.MAY_DELETE[:] = [
        standing.may_delete,
        splits.may_delete,
        messages.may_delete,
        mixed.may_delete,
        guard.may_delete,
    ]
    hooks.ERASE[:] = [
        follow_erasure,
        guard.hand_over,
        forget_file_names,
        mail.follow_erasure,
        forgetting.hand_rules_over,
        mark_held_for,
        handover.follow_erasure,
        drop_emptied_units,
        saved_views.forget_texts,
        table_forgetting.hand_rules_over,
        forget_deliveries,
    ]

    hooks.REDACTED_STORES.update(
        texts=hooks.Store(outdated_texts, redacting.redact_training_text),
        words=hooks.Store(redacting.records_with_words, redacting.redact_words),
        field_rules=hooks.Store(Rule.objects.all, forgetting.redact_rule),
        table_rules=hooks.Store(TableRule.objects.all, table_forgetting.redact_rule),
    )
    hooks.AFTER_REDACTION[:] = [refresh_suggestions, replace_outdated_model]
    CHORES[:] = [
        tend_reads,
        resume_checks,
        resume_suggestions,
        handover.tend_handover,
        figures.forget_figures,
    ]

from importlib import import_module

from django.apps import AppConfig


class RetentionConfig(AppConfig):
    name = "documents.retention"

    def ready(self) -> None:
        # These register their kinds of job and report.
        for module in (
            "jobs",
            "history.jobs",
            "modelling.jobs",
            "modelling.comparison",
            "disposal.execution",
            "custody.standing",
            "custody.splits",
            "dossiers.listening",
            "schedule.previews",
        ):
            import_module(f"{self.name}.{module}")

        from documents import hooks
        from documents.fields.values import AFTER_VALUES
        from documents.retention import redacting
        from documents.retention.custody import following, guard
        from documents.retention.disposal.batches import follow_erasure
        from documents.retention.history.imports import forget_file_names
        from documents.retention.jobs import refresh_suggestions
        from documents.retention.modelling.jobs import replace_outdated_model
        from documents.retention.protection.following import follow_bin, follow_date, follow_tree
        from models_registry.corpus import outdated_texts

        hooks.MAY_DELETE.append(guard.may_delete)
        hooks.ERASE.extend([follow_erasure, guard.hand_over, forget_file_names])
        hooks.AFTER_CLASSIFICATION.append(follow_bin)
        hooks.AFTER_REDATING.append(follow_date)
        hooks.AFTER_TREE_CHANGE.append(follow_tree)
        hooks.AFTER_REASSIGNMENT.append(following.follow_merge)
        hooks.REDACTED_STORES["texts"] = hooks.Store(outdated_texts, redacting.redact_training_text)
        hooks.REDACTED_STORES["words"] = hooks.Store(redacting.records_with_words, redacting.redact_words)
        hooks.AFTER_REDACTION.extend([refresh_suggestions, replace_outdated_model])
        AFTER_VALUES.append(following.follow_values)

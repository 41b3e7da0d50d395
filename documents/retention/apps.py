from importlib import import_module

from django.apps import AppConfig


class RetentionConfig(AppConfig):
    name = "documents.retention"

    def ready(self) -> None:
        for module in ("jobs", "history.jobs", "modelling.jobs", "disposal.jobs"):
            import_module(f"{self.name}.{module}")

        from documents import hooks
        from documents.fields.values import AFTER_VALUES
        from documents.retention.custody import following, guard

        hooks.MAY_DELETE.append(guard.may_delete)
        hooks.ERASE.append(guard.hand_over)
        hooks.AFTER_REASSIGNMENT.append(following.follow_merge)
        AFTER_VALUES.append(following.follow_values)

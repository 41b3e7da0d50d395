from django.apps import AppConfig


class FieldsConfig(AppConfig):
    name = "documents.fields"

    def ready(self) -> None:
        from documents import hooks
        from documents.fields import forgetting, jobs, upkeep, values
        from documents.webhooks.events import announce_values

        hooks.AFTER_CLASSIFICATION.append(jobs.follow_documents)
        hooks.AFTER_REASSIGNMENT.append(upkeep.follow_class)
        hooks.ERASE.append(forgetting.hand_rules_over)
        hooks.RESULT_PARTS["fields"] = values.public_values
        values.AFTER_VALUES.append(announce_values)

from django.apps import AppConfig


class FieldsConfig(AppConfig):
    name = "documents.fields"

    def ready(self) -> None:
        from documents import hooks
        from documents.fields import forgetting, jobs, redacting, upkeep, values
        from documents.fields.models import Rule
        from documents.webhooks.events import announce_values

        hooks.AFTER_CLASSIFICATION.append(jobs.follow_documents)
        hooks.AFTER_REASSIGNMENT.append(upkeep.follow_class)
        hooks.ERASE.append(forgetting.hand_rules_over)
        hooks.REDACTED_STORES["field_rules"] = hooks.Store(Rule.objects.all, redacting.redact_rule)
        hooks.RESULT_PARTS["fields"] = values.public_values
        values.AFTER_VALUES.append(announce_values)

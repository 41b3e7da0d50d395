from django.apps import AppConfig


class DoctypesConfig(AppConfig):
    name = "documents.fields.doctypes"

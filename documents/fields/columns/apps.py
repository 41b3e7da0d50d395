from django.apps import AppConfig


class ColumnsConfig(AppConfig):
    name = "documents.fields.columns"

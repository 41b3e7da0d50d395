from django.apps import AppConfig


class TablesConfig(AppConfig):
    name = "documents.fields.tables"

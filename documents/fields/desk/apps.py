from django.apps import AppConfig


class DeskConfig(AppConfig):
    name = "documents.fields.desk"

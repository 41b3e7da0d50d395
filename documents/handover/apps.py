from django.apps import AppConfig


class HandoverConfig(AppConfig):
    name = "documents.handover"

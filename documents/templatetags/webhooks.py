from django import template

from documents.webhooks.health import all_webhooks

register = template.Library()
register.simple_tag(all_webhooks)

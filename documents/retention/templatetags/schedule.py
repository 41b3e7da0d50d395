"""A template filter that puts a rule's periods and destination in words."""

from django import template

from documents.retention.schedule.periods import describe_rule

register = template.Library()
register.filter(describe_rule)

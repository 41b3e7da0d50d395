"""Dates in the English interface have the day first, as values are shown and as filters are read."""

SHORT_DATE_FORMAT = "d/m/Y"
SHORT_DATETIME_FORMAT = "d/m/Y H:i"

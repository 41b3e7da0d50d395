"""Retention: how long each document is kept, and how it is disposed of.

Every document has a record, to which an archivist gives a rule of the schedule. The rule, the record's events
and any legal holds make its term: its dates and its destination. Records of one policy or process form a
dossier, and share its longest term. A user is confined if they may see only some units.
"""

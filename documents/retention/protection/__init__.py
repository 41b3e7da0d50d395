"""Keeping a record's protection from shrinking: a change that could shorten it waits as a question."""

from documents import hooks
from documents.fields import knowledge, values
from documents.fields.doctypes import following, lending, results
from documents.fields.tables import reading, teaching


def register() -> None:
    hooks.AFTER_CLASSIFICATION.append(following.follow_documents)
    hooks.AFTER_REASSIGNMENT.insert(0, following.follow_class)  # Before fields and tables are carried over.
    hooks.AFTER_TREE_CHANGE.append(following.follow_tree)
    hooks.RESULT_PARTS["checks"] = results.public_checks
    values.AFTER_VALUES.append(following.follow_values)
    values.DOUBTS["checks"] = results.failures
    values.SEEN.append(results.failure_marks)
    values.APPROVING.append(results.accept_failures)
    knowledge.BORROWED.append(lending.borrowed_reader)
    reading.BORROWED.append(lending.borrowed_tables)
    teaching.AFTER_LESSON.append(following.follow_table)

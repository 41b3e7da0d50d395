from documents.fields import values
from documents.fields.desk import oversight, sampling, weighing  # noqa: F401  Their kinds of job.


def register() -> None:
    values.AFTER_VALUES.append(sampling.follow_values)

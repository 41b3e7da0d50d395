"""Every kind of encrypted secret, for the commands that check them."""

from core.signin.factors import undecryptable_factors
from documents.mailboxes.managing import undecryptable_mailboxes
from documents.webhooks.targets import undecryptable_secrets


def undecryptable() -> list[str]:
    """Name the secrets that no key of this installation fits."""
    return [*undecryptable_secrets(), *undecryptable_factors(), *undecryptable_mailboxes()]

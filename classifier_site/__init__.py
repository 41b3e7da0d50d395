"""The wiring: settings, root URLs, and the commands that span every part."""

import core  # noqa: F401 (It forwards this package's old import paths.)

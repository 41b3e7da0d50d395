"""Documents, and people's decisions on them.

The main path is `intake`, `classification`, `recording`, `review` and `rescoring`. `access` says who sees a
document, and `apps` what follows each change. pyproject.toml lists the layers.
"""

import core  # noqa: F401 (It forwards this package's old import paths.)

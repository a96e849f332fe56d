"""A Sphinx extension that runs several pages at once. Jupyter Book has no option for that."""

import os
from typing import Any

from myst_nb.core.execute import inline
from sphinx import builders

from course.kernels import page_client

MOST_AT_ONCE = 4
"""Each holds PyTorch in memory."""
UNDECLARED = ("sphinx-mathjax-offline", "sphinx_multitoc_numbering")
"""These do nothing while a page is read, but unless they say so Sphinx reads one at a time."""


def setup(app: Any) -> dict[str, bool]:
    app.parallel = min(MOST_AT_ONCE, os.cpu_count() or 1)
    # Sphinx would deal the pages out in a few long runs, and one core would finish minutes early.
    vars(builders)["make_chunks"] = lambda pages, _: [[page] for page in pages]
    vars(inline)["ModifiedNotebookClient"] = page_client
    # For the kernels. Their models are too small to gain from threads, which change the rounding.
    os.environ["OMP_NUM_THREADS"] = "1"
    app.connect("builder-inited", _declare_safe)
    return {"parallel_read_safe": True}


def _declare_safe(app: Any) -> None:
    for name in UNDECLARED:
        app.extensions[name].parallel_read_safe = True

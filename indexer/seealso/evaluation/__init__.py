"""How good the recommendations are on one's own site.

>>> from seealso.evaluation import evaluate
>>> evaluate("site.index").relatedness.models["blend"].ndcg
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from seealso.evaluation.report import Estimate, Report

if TYPE_CHECKING:
    from seealso.evaluation.charts import roc_figure
    from seealso.evaluation.html_report import as_html
    from seealso.evaluation.site_report import evaluate

__all__ = ["Estimate", "Report", "as_html", "evaluate", "roc_figure"]
_SLOW_TO_IMPORT = {"as_html": "html_report", "evaluate": "site_report", "roc_figure": "charts"}


def __getattr__(name: str) -> Any:
    if name not in _SLOW_TO_IMPORT:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_SLOW_TO_IMPORT[name]}"), name)

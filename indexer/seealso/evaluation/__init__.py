"""How good the recommendations are on one's own site.

>>> from seealso.evaluation import evaluate
>>> evaluate("site.index").relatedness.models["blend"].ndcg
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from seealso.evaluation.report import Estimate, Report
from seealso.evaluation.to_do_text import conclusion, task_lines

if TYPE_CHECKING:
    from seealso.evaluation.charts import roc_figure
    from seealso.evaluation.html_report import as_html
    from seealso.evaluation.rating_experiment import Score, evaluate_ratings
    from seealso.evaluation.rating_report import draw_rating_curves
    from seealso.evaluation.report_tables import click_sections, sections, summary
    from seealso.evaluation.site_report import evaluate

__all__ = [
    "Estimate", "Report", "Score", "as_html", "click_sections", "conclusion",
    "draw_rating_curves", "evaluate", "evaluate_ratings", "roc_figure", "sections", "summary",
    "task_lines",
]  # fmt: skip
_SLOW_TO_IMPORT = {
    "Score": "rating_experiment",
    "as_html": "html_report",
    "click_sections": "report_tables",
    "draw_rating_curves": "rating_report",
    "evaluate": "site_report",
    "evaluate_ratings": "rating_experiment",
    "roc_figure": "charts",
    "sections": "report_tables",
    "summary": "report_tables",
}


def __getattr__(name: str) -> Any:
    if name not in _SLOW_TO_IMPORT:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_SLOW_TO_IMPORT[name]}"), name)

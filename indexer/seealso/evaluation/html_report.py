"""A report as one web page that needs no other file, no script and no network."""

from html import escape

from matplotlib.figure import Figure

from seealso.evaluation.charts import curves_figure, in_links_figure
from seealso.evaluation.figure import inline_svg
from seealso.evaluation.report import Report
from seealso.evaluation.report_tables import Section, sections, summary
from seealso.evaluation.to_do_text import conclusion, task_lines

_HEAD = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>Site evaluation · seealso</title>
<style>
:root { color-scheme: light dark; font: 16px/1.5 system-ui, sans-serif; }
body { max-width: 76rem; margin: 0 auto; padding: 1rem 1.25rem 3rem; }
h2 { margin: 2.5rem 0 0; font-size: 1.25rem; }
p, .notes { max-width: 46rem; margin: .5rem 0 1rem; }
.parts { display: flex; flex-wrap: wrap; gap: 1rem 3rem; align-items: start; }
.table { max-width: 100%; overflow-x: auto; }
table { border-collapse: collapse; font-size: .9rem; font-variant-numeric: tabular-nums; }
th, td { padding: .35rem 1.25rem .35rem 0; border-bottom: 1px solid #8885; text-align: left; }
td { max-width: 22rem; white-space: nowrap; overflow: hidden; text-overflow: ellipsis; }
.titles { columns: 15rem; margin: 0; padding: 0; list-style: none; overflow-wrap: anywhere; }
.titles li { break-inside: avoid; padding: .1rem 0; }
figure { margin: 0; max-width: 100%; }
svg { max-width: 100%; height: auto; fill: currentColor; }
</style>
"""


def as_html(report: Report) -> str:
    charts = {"in_links": (in_links_figure(report.health), "Pages by number of in-links")}
    for name, experiment in (("all_pages", report.all_pages), ("targets", report.targets)):
        if any(model.roc for model in experiment.models.values()):
            charts[name] = curves_figure(experiment), "The ROC curve of each model"

    parts = [_HEAD, "<main><h1>Site evaluation</h1><h2>What to do</h2><ol>"]
    parts += [*(f"<li>{escape(line)}</li>" for line in task_lines(report)), "</ol>"]
    parts += [f"<p>{escape(text)}</p>" for text in (conclusion(report), summary(report))]
    if report.notes:
        parts += ['<ul class="notes">', *(f"<li>{escape(n)}</li>" for n in report.notes), "</ul>"]
    for section in sections(report):
        parts.append(f"<h2>{escape(section.heading)}</h2><p>{escape(section.explanation)}</p>")
        if len(section.headers) == 1:
            items = "".join(f"<li>{_text(title)}</li>" for (title,) in section.rows)
            parts.append(f'<ul class="titles">{items}</ul>')
        elif section.rows:
            chart = _picture(*charts[section.name]) if section.name in charts else ""
            parts.append(f'<div class="parts">{_table(section)}{chart}</div>')
    return "\n".join([*parts, "</main></html>\n"])


def _text(cell: str | int) -> str:
    return f"{cell:,}" if isinstance(cell, int) else f"<bdi>{escape(cell)}</bdi>"


def _table(section: Section) -> str:
    head = "".join(f'<th scope="col">{escape(header)}</th>' for header in section.headers)
    body = "\n".join(
        "<tr>" + "".join(f"<td>{_text(cell)}</td>" for cell in row) + "</tr>"
        for row in section.rows
    )
    return f'<div class="table" tabindex="0"><table><tr>{head}</tr>\n{body}</table></div>'


def _picture(figure: Figure, description: str) -> str:
    return f'<figure role="img" aria-label="{description}">{inline_svg(figure)}</figure>'

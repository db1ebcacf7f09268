"""Everything that the experiment writes: tables, figures, and one page that holds them all."""

import base64
import difflib
import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import jinja2

from nmt_keras_ol.experiments.conclusions import BASELINE, Conclusions
from nmt_keras_ol.experiments.figures import draw_figures
from nmt_keras_ol.experiments.further_tables import further_tables
from nmt_keras_ol.experiments.table import Table
from nmt_keras_ol.experiments.thesis_tables import shown, thesis_tables
from nmt_keras_ol.text.corpus import write_lines

_CHANGED_SENTENCES = 5


def edge_warnings(tasks: Sequence[Conclusions]) -> Iterator[str]:
    for task in tasks:
        for name, search in task.searches.items():
            if edges := [f"{key}={shown(search.best.keys[key])}" for key in search.edges()]:
                yield f"{task.name}, {name}: the best {', '.join(edges)} lies on the grid's edge"


def publish(
    tasks: Sequence[Conclusions],
    provenance: Mapping[str, Mapping[str, Any]],
    page: Path,
    missing: Mapping[str, str],
) -> dict[str, Table]:
    """Write the tables and figures beside `page`.

    `provenance` is titled lists of settings, and `missing` the tasks that could not run, and why.
    """
    tables = {table.name: table for table in (*thesis_tables(tasks), *further_tables(tasks))}
    for table in tables.values():
        table.write(page.parent)
    # A table of an earlier run, with more tasks or seeds, would pass for one of this run.
    for path in page.parent.iterdir():
        is_ours = re.fullmatch(r"(table-6\.[1-3][a-z]?|seeds)\.(md|csv|tex)", path.name)
        if is_ours and path.stem not in tables:
            path.unlink()
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__, "."), autoescape=True, trim_blocks=True
    )
    html = environment.get_template("report.html").render(
        tasks=tasks,
        tables=tables.values(),
        figures=[
            (picture.caption, base64.b64encode(picture.png).decode())
            for picture in draw_figures(tasks, page.parent)
        ],
        warnings=list(edge_warnings(tasks)),
        changes=[change for task in tasks if (change := _most_changed(task))],
        provenance=provenance,
        missing=missing,
        shown=shown,
    )
    write_lines(page, [html])
    return tables


def _most_changed(task: Conclusions) -> dict[str, Any] | None:
    """Where the task's best system saves the most edits, and where it costs the most."""
    if not (name := task.best_of(task.searches)):
        return None
    comparison, text = task.comparisons[name], task.task.test
    edits = (comparison.system["ter"].statistics - comparison.baseline["ter"].statistics)[:, 0]
    ranked = edits.argsort(kind="stable").tolist()
    lines = [line for line in ranked[:_CHANGED_SENTENCES] if edits[line] < 0]
    lines += [line for line in ranked[-_CHANGED_SENTENCES:] if edits[line] > 0]
    rows = []
    for line in lines:
        before, after = (task.runs[system][0].hypotheses[line] for system in (BASELINE, name))
        rows.append(
            {
                "line": line + 1,
                "edits": f"{edits[line]:+.0f}",
                "source": text.sources[line],
                "before": _marked(before, after),
                "after": _marked(after, before),
                "reference": text.references[line],
            }
        )
    return {"task": task.name, "system": name, "rows": rows}


def _marked(text: str, other: str) -> list[tuple[str, bool]]:
    """The words of `text` in runs, each with whether `other` lacks it."""
    words = text.split()
    runs = difflib.SequenceMatcher(None, words, other.split(), autojunk=False).get_opcodes()
    return [(" ".join(words[i:j]), kind != "equal") for kind, i, j, _, _ in runs if i < j]

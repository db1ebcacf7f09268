"""Tables beyond the thesis's own: its conclusions tested, the seeds, and translators' effort."""

import statistics
from collections.abc import Iterator, Sequence

from nmt_keras_ol.evaluation.effort import measure_effort
from nmt_keras_ol.evaluation.report import SIGNIFICANT, Difference, compare
from nmt_keras_ol.experiments.conclusions import (
    ADAPTIVE_RULES,
    BASELINE,
    GRADIENT_RULES,
    PA_RULES,
    Conclusions,
)
from nmt_keras_ol.experiments.table import Table
from nmt_keras_ol.experiments.thesis_tables import DIVERGED, METRICS, shown, symbol


def further_tables(tasks: Sequence[Conclusions]) -> Iterator[Table]:
    tables = (make(tasks) for make in (_conclusions, _sensitivity, _steps, _seeds, _effort))
    return (table for table in tables if table.rows)


def _conclusions(tasks: Sequence[Conclusions]) -> Table:
    claims: list[tuple[str, Conclusions, str | None, str | None]] = []
    for task in tasks:
        best = task.best_of([*GRADIENT_RULES, *PA_RULES])
        claims.append(("1. Online learning helps", task, BASELINE, best))
        claims += [("2. The PA rules help", task, BASELINE, rule) for rule in PA_RULES]
        rivals = task.best_of(PA_RULES), task.best_of(ADAPTIVE_RULES)
        claims.append(("3. Adaptive rules beat PA", task, *rivals))
    rows = []
    for claim, task, before, after in sorted(claims, key=lambda claim: claim[0]):
        if before in task.evaluations and after in task.evaluations:
            known = task.comparisons[after] if before == BASELINE else task.compare(before, after)
            bleu, ter = known.differences["bleu"], known.differences["ter"]
            figures = [f for d in (bleu, ter) for f in (f"{d.change:+.2f}", f"{d.p_value:.3f}")]
            figures += map(_interval, (bleu, ter))
            verdicts = f"{_verdict(bleu, 1)} / {_verdict(ter, -1)}"
            rows.append([claim, task.name, f"{after} against {before}", verdicts, *figures])
    columns = ["Conclusion", "Task", "Comparison", "By BLEU / TER", "Δ BLEU", "p", "Δ TER", "p"]
    columns += ["Interval, BLEU", "Interval, TER"]
    note = (
        "Where one rule stands for several, development BLEU chose it. Brackets are 95% paired "
        f"bootstrap intervals. Unclear means p of {SIGNIFICANT} or more. No p is corrected for the "
        "number of comparisons."
    )
    return Table("conclusions", "The thesis's conclusions 1 to 3", columns, rows, 4, note)


def _interval(difference: Difference) -> str:
    return "[{:+.2f}, {:+.2f}]".format(*difference.interval)


def _verdict(difference: Difference, better: int) -> str:
    if difference.p_value >= SIGNIFICANT:
        return "unclear"
    return "holds" if difference.change * better > 0 else "fails"


def _sensitivity(tasks: Sequence[Conclusions]) -> Table:
    rows = []
    for task in tasks:
        for name, search in task.searches.items():
            for key in search.best.keys if name in PA_RULES else ():
                line = search.along(key)
                ranked = sorted(line, key=lambda trial: trial.merit)
                if not (line and ranked[-1].bleu):
                    continue
                figures = [DIVERGED, "", ""]
                if ranked[0].bleu:
                    span = compare(ranked[0].bleu, ranked[-1].bleu, task.task.seed)
                    figures = [f"{span.change:.2f}", f"{span.p_value:.3f}", _interval(span)]
                values = ", ".join(shown(trial.keys[key]) for trial in line)
                rows.append([symbol(key), name, task.name, values, *figures])
    columns = ["Setting", "Rule", "Task", "Values", "Best − worst BLEU", "p", "Interval"]
    note = (
        "On development text, with the other settings fixed, as in Figure 6.1. Picking the best "
        "and the worst makes p too small, and the 95% interval too high."
    )
    rows.sort(key=lambda row: row[:2])
    return Table(
        "sensitivity", "Conclusion 4: how much each setting matters", columns, rows, 4, note
    )


def _steps(tasks: Sequence[Conclusions]) -> Table:
    rows = []
    for task in tasks:
        for name in (name for name in task.evaluations if name in (BASELINE, *PA_RULES)):
            *_, written, wanted = task.evaluations[name]["bleu"].statistics.sum(axis=0)
            share = None if name == BASELINE else task.runs[name][0].active_share
            active = "" if share is None else f"{100 * share:.0f}"
            rows.append([task.name, name, active, f"{written / max(wanted, 1):.3f}"])
    columns = ["Task", "System", "Active steps, %", "Ratio of lengths"]
    note = (
        "On test text. A step is active if it changed the weights. The ratio is the words of the "
        "translations over those of the references."
    )
    return Table("steps", "What the PA rules do", columns, rows, 2, note)


def _seeds(tasks: Sequence[Conclusions]) -> Table:
    rows = []
    for task in tasks:
        for name, runs in task.runs.items() if len(task.task.baselines) > 1 else ():
            scores = [
                (task.evaluation(run).scores(), task.evaluation(frozen).scores())
                for run, frozen in zip(runs, task.runs[BASELINE], strict=False)
                if not run.diverged
            ]
            spreads = [_spread([mine[metric] for mine, _ in scores]) for metric in METRICS]
            gains = _spread([mine["bleu"] - frozen["bleu"] for mine, frozen in scores])
            rows.append([task.name, name, *spreads, gains, str(len(scores))])
    columns = ["Task", "System", *METRICS.values(), "Δ BLEU", "Seeds"]
    note = (
        "Mean ± standard deviation, over the seeds that did not diverge. Each seed begins the test "
        "text at a line of its own. The report's settings name each seed's baseline."
    )
    return Table("seeds", "The spread over seeds", columns, rows, 2, note)


def _spread(values: Sequence[float]) -> str:
    if len(values) < 2:
        return f"{values[0]:.2f}" if values else DIVERGED
    return f"{statistics.fmean(values):.2f} ± {statistics.stdev(values):.2f}"


def _effort(tasks: Sequence[Conclusions]) -> Table:
    rows = []
    for task in tasks:
        for name in task.evaluations:
            run = task.runs[name][0]
            effort = measure_effort(run.hypotheses, task.task.test.references, task.languages[1])
            shares = (effort.r0, effort.r1, effort.repeated_share, run.original_bleu)
            r0, r1, share, kept = ("" if value is None else f"{value:.1f}" for value in shares)
            rows.append([task.name, name, r0, r1, str(effort.repeated_corrections), share, kept])
    columns = ["Task", "System", "R0 ↑", "R1 ↑", "Corrected again ↓", "Share, % ↓", "Own field ↑"]
    note = (
        "R0 and R1 are the recall of content words at their first and second occurrence. The "
        "share is of the times that a corrected word came back. Own field is BLEU after the test "
        "text, on ORIGINAL_FILES or else the development text."
    )
    return Table("effort", "What a translator feels", columns, rows, 2, note)

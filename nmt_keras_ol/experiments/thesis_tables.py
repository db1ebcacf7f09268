"""Tables 6.1 to 6.7."""

from collections.abc import Iterator, Mapping, Sequence
from string import ascii_lowercase
from typing import Any

from nmt_keras_ol.evaluation.report import SIGNIFICANT, score_interval
from nmt_keras_ol.experiments.conclusions import BASELINE, Conclusions
from nmt_keras_ol.experiments.table import Table

METRICS = {"bleu": "BLEU ↑", "ter": "TER ↓", "meteor": "METEOR ↑"}
DIVERGED = "diverged"
_SYMBOLS = {"ONLINE_LR": "ρ", "K": "k", "MARGIN": "m"}
_SPLITS = {"train": "Training", "val": "Development", "test": "Test"}


def symbol(key: str) -> str:
    return _SYMBOLS.get(key, key)


def shown(value: Any) -> str:
    return f"{value:g}" if isinstance(value, float) else str(value)


def thesis_tables(tasks: Sequence[Conclusions]) -> Iterator[Table]:
    # The thesis has three corpora. Further ones are 6.3a, 6.3b and so on.
    numbers = ["6.1", "6.2", "6.3", *(f"6.3{letter}" for letter in ascii_lowercase)]
    yield from map(_corpus, numbers, tasks)
    yield _grid(tasks)
    yield _chosen("6.5", "The chosen setting of each PA rule", tasks, passive_aggressive=True)
    yield _chosen("6.6", "The chosen settings of the other rules", tasks, passive_aggressive=False)
    yield _results(tasks)


def _table(number: str, title: str, *content: Any, **options: Any) -> Table:
    return Table(f"table-{number}", f"Table {number}: {title}", *content, **options)


def _corpus(number: str, task: Conclusions) -> Table:
    rows = [
        [_SPLITS[split], language, *map(str, (n.sentences, n.vocabulary, n.running_words))]
        for split, sides in task.counts.items()
        for language, n in zip(task.languages, sides, strict=True)
    ]
    note = (
        f"Words are Moses tokens, with their case. The grid used the first "
        f"{len(task.task.development)} development lines, and the tests {len(task.task.test)}."
    )
    columns = ["Split", "Language", "Sentences", "Vocabulary", "Running words"]
    title = f"The {'synthetic corpus' if task.is_synthetic else 'corpus'} {task.name}"
    return _table(number, title, columns, rows, 2, note)


def _grid(tasks: Sequence[Conclusions]) -> Table:
    users: dict[tuple[str, ...], list[str]] = {}
    for task in tasks:
        for system in task.task.systems:
            for number, stage in enumerate(task.searches[system.name].stages, 1):
                values = (f"{symbol(k)}: {', '.join(map(shown, v))}" for k, v in stage.items())
                row = system.name, str(number), "; ".join(values) or "defaults"
                users.setdefault(row, []).append(task.name)
    rows = [[*row, "all" if len(by) == len(tasks) else ", ".join(by)] for row, by in users.items()]
    note = (
        "A stage tries every combination of its values, with the other settings as chosen so far. "
        "It grew while its best step lay on its edge. Settings that the equations make equal "
        "run once."
    )
    return _table("6.4", "The grid", ["Rule", "Stage", "Values", "Tasks"], rows, 4, note)


def _chosen(
    number: str, title: str, tasks: Sequence[Conclusions], passive_aggressive: bool
) -> Table:
    rows = []
    for task in tasks:
        for name, search in task.searches.items():
            chosen = task.chosen[name]
            if chosen.cell.rule.is_passive_aggressive != passive_aggressive:
                continue
            gain = f"{chosen.merit - task.development_baseline:+.2f}"
            figures = [f"{chosen.merit:.2f}", gain] if chosen.bleu else [DIVERGED, ""]
            edges = ", ".join(map(symbol, search.edges()))
            figures.append(f"{search.best.merit:.2f}" if chosen.bleu else "")
            diverged = str(len({trial.cell.key for trial in search.trials if not trial.bleu}))
            rows.append([task.name, name, _setting(chosen.keys), edges, *figures, diverged])
    columns = ["Task", "Rule", "Setting", "On the edge", "Dev. BLEU", "Δ", "Best", "Diverged runs"]
    note = (
        "The smallest step within one standard error of the best development BLEU. Δ is against "
        "the baseline. The edge is that of the best setting."
    )
    return _table(number, title, columns, rows, 4, note)


def _setting(keys: Mapping[str, Any]) -> str:
    return ", ".join(f"{symbol(key)} = {shown(value)}" for key, value in keys.items()) or "defaults"


def _results(tasks: Sequence[Conclusions]) -> Table:
    records = [_record(task, name) for task in tasks for name in task.runs]
    columns = ["Task", "System", *METRICS.values(), "Δ BLEU", "Update, ms"]
    note = (
        "Brackets are 95% bootstrap intervals, paired for Δ. * differs from the baseline with "
        f"p < {SIGNIFICANT}, by paired randomisation. The time is the median of the updates that "
        "changed the weights, with no other run beside them."
    )
    rows = [_result_row(record) for record in records]
    return _table("6.7", "Results on test text", columns, rows, 2, note, records)


def _record(task: Conclusions, name: str) -> dict[str, Any]:
    record: dict[str, Any] = {"task": task.name, "system": name}
    record[DIVERGED] = name not in task.evaluations
    for metric in () if record[DIVERGED] else METRICS:
        measurement = task.evaluations[name][metric]
        low, high = score_interval(measurement, task.task.seed)
        figures = {"": measurement.score, "_low": low, "_high": high}
        if name != BASELINE:
            change = task.comparisons[name].differences[metric]
            low, high = change.interval
            figures |= {"_change": change.change, "_change_low": low, "_change_high": high}
            figures["_p"] = change.p_value
        record |= {f"{metric}{suffix}": round(value, 4) for suffix, value in figures.items()}
    if name != BASELINE and (seconds := task.update_seconds(name)):
        record["update_ms"] = round(1000 * seconds, 1)
    return record


def _result_row(record: Mapping[str, Any]) -> list[str]:
    def cell(key: str, style: str = ".1f") -> str:
        if key not in record:
            return DIVERGED if record[DIVERGED] and key in METRICS else ""
        value, low, high = (format(record[key + end], style) for end in ("", "_low", "_high"))
        mark = "*" if record.get(f"{key}_p", 1) < SIGNIFICANT else ""
        return f"{value}{mark} [{low}, {high}]"

    time = f"{record['update_ms']:.0f}" if "update_ms" in record else ""
    return [
        record["task"],
        record["system"],
        *map(cell, METRICS),
        cell("bleu_change", "+.1f"),
        time,
    ]

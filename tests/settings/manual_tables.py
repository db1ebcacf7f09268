"""The Markdown tables of docs/settings.md. Running this module prints them."""

from nmt_keras_ol.settings.nmt_keras import CONVERTED, FIXED, IGNORED
from nmt_keras_ol.settings.starters import key_groups, shown_default


def key_tables() -> str:
    """Every key with its default and its meaning."""
    lines = []
    for title, fields in key_groups():
        lines.append(f"\n## {title}\n\n| Key | Default | Meaning |\n|---|---|---|")
        lines += [
            f"| `{key}` | `{shown_default(f)}` | {f.description} |" for key, f in fields.items()
        ]
    return "\n".join(lines).lstrip()


def foreign_key_tables() -> str:
    """NMT-Keras's keys that are not also ours."""
    lines = ["## Converted\n\n| Key | Meaning here |\n|---|---|"]
    lines += [f"| `{key}` | {rule.meaning} |" for key, rule in CONVERTED.items()]
    lines += [
        "\n## Fixed\n\n| Key | Accepted | Anything else is refused: it needs |\n|---|---|---|"
    ]
    for key, only in FIXED.items():
        accepted = ", ".join(f"`{value!r}`" for value in only.values if type(value) is not tuple)
        lines.append(f"| `{key}` | {accepted} | {only.lacking} |")
    lines += ["\n## Ignored\n\n| Keys | Why no result changes |\n|---|---|"]
    for reason, keys in IGNORED.items():
        lines.append(f"| {', '.join(f'`{key}`' for key in keys.split())} | {reason} |")
    return "\n".join(lines)


if __name__ == "__main__":
    print(key_tables(), foreign_key_tables(), sep="\n\n")

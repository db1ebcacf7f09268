import pytest

from nmt_keras_ol import InputError, read_pairs
from tests.formats.bilingual.helpers import DATA, filled, pairs, tmx, tu

PAIRS = {
    "printer.tmx": [("Open the <b>cover</b>.", "Ouvrez le <b>capot</b>."), ("A & B", "A et B é")],
    "printer.xlf": [("Open the cover.", "Ouvrez l'étui.")],
    "printer-2.0.xlf": [("Open the cover.", "Ouvrez l'étui.")],
    "printer.po": [("Open the cover.", "Ouvrez l'étui."), ("%d tray", "%d bac")],
}


@pytest.mark.parametrize("name", PAIRS)
def test_pairs_are_the_same_however_the_file_was_saved(name):
    text = (DATA / name).read_text(encoding="utf-8")
    assert list(read_pairs(DATA / name, "EN-us", "fr_FR")) == PAIRS[name]
    assert pairs("\ufeff" + text.replace("\n", "\r\n"), name.upper()) == PAIRS[name]
    assert pairs(text.replace("UTF-8", "windows-1252").encode("cp1252"), name) == PAIRS[name]
    assert pairs(text, name, ("fr", "en")) == [pair[::-1] for pair in PAIRS[name]]
    assert pairs(text, name, ("en", "it")) == []
    assert pairs(text.replace("UTF-8", "UTF-16").encode("utf-16"), name) == PAIRS[name]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.tsv", "a\tb\nc d\n", "a.tsv, line 2: expected a source, a tab"),
        ("a.tsv", "7\ta\tb\n", "a.tsv, line 1 has more than two columns"),
        ("a.tmx", "<tmx>\n<tu></tmx>", "a.tmx, line 2: bad XML"),
        ("a.tmx", "", "a.tmx is empty"),
        ("a.xlf", "<html/>", "a.xlf is not XLIFF"),
        ("a.po", 'msgid "a"\nnonsense\n', "a.po, line 2: expected msgid or msgstr"),
        ("a.xlf", "Open the cover.", "a.xlf is not XML"),
        ("a.tmx", b"<tmx>\n\xe9 </tmx>", r"a.tmx is not in the encoding .*\(line 2\)"),
        ("a.tmx", '<?xml version="1.0" encoding="utf-16"?><tmx></tmx>', "is not in the encoding"),
        (
            "a.po",
            b'msgid "\xe9"\nmsgstr ""',
            r"a.po is not UTF-8 text \(line 1\). Make the charset",
        ),
    ],
)
def test_a_bad_file_is_refused_with_its_line(name, content, message):
    with pytest.raises(InputError, match=message):
        pairs(content, name)


@pytest.mark.parametrize("codec", ["utf-8", "utf-16"])
@pytest.mark.parametrize("name", ["printer.xlf", "printer-2.0.xlf", "printer.tmx"])
def test_xml_that_is_cut_off_anywhere_says_so(name, codec):
    content = (DATA / name).read_text("utf-8").replace("UTF-8", codec).strip().encode(codec)
    for length in range(10, len(content) - 1, 7):
        with pytest.raises(InputError, match=f"^{name} is cut off in line [0-9]+: copy"):
            pairs(content[:length], name)


@pytest.mark.parametrize("codec", ["utf-16-le", "utf-16-be"])
@pytest.mark.parametrize(
    ("name", "text", "after"),
    [
        ("a.txt", "Café\r\n", "CAFÉ\r\n"),
        ("a.tsv", "Café\t\r\n", "Café\tCAFÉ\r\n"),
        ("a.csv", "Café\r\n", "CAFÉ\r\n"),
    ],
)
def test_utf_16_with_a_mark_opens(name, text, after, codec):
    written = filled(name, True, f"\ufeff{text}".encode(codec))
    assert written == f"\ufeff{after}".encode("utf-8" if name == "a.txt" else codec)


def in_languages(name, targets):
    """A file that has the source "Go" with each of `targets`, by its language."""
    if name == "a.tmx":
        return tmx(*(tu(**{"en": "Go", code: text}) for code, text in targets.items()))
    if name == "a.csv":
        return f"en,{','.join(targets)}\nGo,{','.join(targets.values())}\n"
    files = (
        f"<file source-language='en' target-language='{code}'><trans-unit><source>Go</source>"
        f"<target>{text}</target></trans-unit></file>"
        for code, text in targets.items()
    )
    return f"<xliff>{''.join(files)}</xliff>"


@pytest.mark.parametrize("name", ["a.tmx", "a.csv", "a.xlf"])
@pytest.mark.parametrize(
    ("codes", "wanted", "found"),
    [
        ("pt-BR pt-PT", "pt_PT", ["pt-PT"]),
        ("pt-BR pt-PT", "pt_BR", ["pt-BR"]),
        ("pt-BR es", "pt_PT", ["pt-BR"]),
        ("zh-TW zh-CN", "zh_CN", ["zh-CN"]),
        ("nn-NO nb-NO", "no", ["nb-NO"]),
        ("sv no", "nb-NO", ["no"]),
    ],
)
def test_the_nearest_form_of_a_language_is_read(name, codes, wanted, found):
    content = in_languages(name, {code: f"In {code}" for code in codes.split()})
    assert pairs(content, name, ("en", wanted)) == [("Go", f"In {code}") for code in found]


@pytest.mark.parametrize("root", ["tmx", "xliff"])
def test_no_entity_is_resolved(root, tmp_path):
    (tmp_path / "secret").write_text("private")
    (dtd := tmp_path / "outside.dtd").write_text('<!ENTITY e "private">')
    body = f'<{root}><tu><tuv xml:lang="en"><seg>&e;</seg></tuv></tu></{root}>'
    for doctype in (f'[<!ENTITY e SYSTEM "{tmp_path}/secret">]', f'SYSTEM "{dtd}"'):
        with pytest.raises(InputError, match=r"(never|not) resolved"):
            pairs(f"<!DOCTYPE {root} {doctype}>{body}", f"a.{root}")


@pytest.mark.parametrize(
    ("name", "new"), [("printer.xlf", 3), ("printer-2.0.xlf", 2), ("printer.po", 2)]
)
def test_only_reviewed_targets_become_pairs(name, new):
    assert pairs(filled(name), name) == PAIRS[name]
    assert len(pairs(filled(name, reviewed=True), name)) == len(PAIRS[name]) + new


def test_plain_text_keeps_its_layout():
    text = b"Ask Dr. Lid, e.g. Ann. Then go!\n\n  Stop\n"
    assert filled("a.txt", content=text, translate=lambda s: f"[{s}]") == (
        b"[Ask Dr. Lid, e.g. Ann.] [Then go!]\n\n  [Stop]\n"
    )


def test_plain_text_keeps_its_byte_order_mark_and_line_ends():
    assert (
        filled("a.txt", content="\ufeffGo\r\n\r\nStop\r\n").decode() == "\ufeffGO\r\n\r\nSTOP\r\n"
    )

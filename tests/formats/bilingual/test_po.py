import polib
import pytest

from nmt_keras_ol import InputError
from nmt_keras_ol.formats.bilingual.plurals import PluralRule
from tests.formats.bilingual.helpers import DATA, confirmed, document, filled, pairs, po, states

RULES = {
    "fr": "nplurals=2; plural=n>1;",
    "ja": "nplurals=1; plural=0;",
    "ru": "nplurals=3; plural=n%10==1&&n%100!=11?0:n%10>=2&&n%10<=4&&(n%100<10||n%100>=20)?1:2;",
    "ar": "nplurals=6; plural=n==0?0:n==1?1:n==2?2:n%100>=3&&n%100<=10?3:n%100>=11?4:5;",
}
TEMPLATE = r"""# SOME DESCRIPTIVE TITLE.
#, fuzzy
msgid ""
msgstr ""
"Project-Id-Version: PACKAGE VERSION\n"
"PO-Revision-Date: YEAR-MO-DA HO:MI+ZONE\n"
"Last-Translator: FULL NAME <EMAIL@ADDRESS>\n"
"Language-Team: LANGUAGE <LL@li.org>\n"
"Language: \n"
"MIME-Version: 1.0\n"
"Content-Type: text/plain; charset=CHARSET\n"
"Content-Transfer-Encoding: 8bit\n"
"Plural-Forms: nplurals=INTEGER; plural=EXPRESSION;\n"

msgid "Wait\n"
msgstr ""

#, c-format
msgid "One file"
msgid_plural "%d files"
msgstr[0] ""
msgstr[1] ""
"""


def plural(language, forms, singular="%d file", flags=""):
    lines = "".join(f'msgstr[{n}] "{text}"\n' for n, text in enumerate(forms))
    return po(
        f'{flags}msgid "{singular}"\nmsgid_plural "%d files"\n{lines}', language, RULES[language]
    )


def test_a_continuation_line_is_never_an_entry():
    content = po('msgid ""\n"msgid is a keyword"\nmsgstr ""\n\nmsgid "Go"\nmsgstr "Va"\n')
    assert filled("a.po", True, content).decode() == content.replace(
        'keyword"\nmsgstr ""', 'keyword"\nmsgstr "MSGID IS A KEYWORD"'
    )


def test_every_escape_is_read_and_written():
    content = po(r'msgid "a\a\033\x41\303\251\\n\"b"' + '\nmsgstr ""\n')
    assert document(content, "a.po").entries[0].source == 'a\a\x1bAé\\n"b'
    assert r'msgstr "a\a\033Aé\\n\"b"' in filled("a.po", False, content, str).decode()


def test_a_fuzzy_message_is_a_draft_until_it_is_confirmed():
    messages = '#, fuzzy\n#~ msgid "Old"\n#~ msgstr "V"\n\nmsgid "A"\nmsgstr "a"\n\n'
    content = po(messages + '#, c-format, fuzzy\nmsgid "B"\nmsgstr "b"\n')
    assert states(content, "a.po") == ["confirmed", "draft"]
    assert confirmed(content, "a.po", {1: "b"}) == content.replace("c-format, fuzzy", "c-format")


@pytest.mark.parametrize(
    ("language", "singular", "sources", "pair"),
    [
        ("fr", "One file", {"0": "One file", "1": "%d files"}, ("One file", "0")),
        ("ja", "%d file", {"0": "%d files"}, ("%d files", "0")),
        ("ru", "%d file", {"0": "%d file", **dict.fromkeys("12", "%d files")}, ("%d file", "0")),
        ("ru", "One file", dict.fromkeys("012", "%d files"), ("%d files", "2")),
        (
            "ar",
            "One file",
            {"1": "One file", **dict.fromkeys("02345", "%d files")},
            ("One file", "1"),
        ),
    ],
)
def test_the_singular_is_the_form_that_the_header_gives_to_one(language, singular, sources, pair):
    content, languages = plural(language, sorted(sources), singular), ("en", language)
    assert {e.target: e.source for e in document(content, "a.po", languages).entries} == sources
    assert pairs(content, "a.po", languages) == [pair]


@pytest.mark.parametrize("other", ["", "Machine"])
def test_confirming_one_form_does_not_confirm_the_message(other):
    content = plural("ru", ["", other, other], flags="#, fuzzy\n" if other else "")
    after = confirmed(content, "a.po", {0: "a"}, ("en", "ru"))
    assert after == plural("ru", ["a", other, other], flags="#, fuzzy\n")
    after = confirmed(after, "a.po", dict(enumerate("abc")), ("en", "ru"))
    assert after == plural("ru", "abc")


def test_a_form_that_someone_wrote_is_kept_when_the_others_are_filled():
    after = filled("a.po", content=plural("ru", ["", "", "mine"]), languages=("en", "ru"))
    assert after.decode() == plural("ru", ["%D FILE", "%D FILES", "mine"], flags="#, fuzzy\n")


def test_a_script_counts_only_if_the_model_names_one():
    content = po('msgid "Go"\nmsgstr "Idi"\n', "sr@latin")
    assert pairs(content, "a.po", ("en", "sr")) == [("Go", "Idi")]
    with pytest.raises(InputError, match="is for sr@latin, but the model translates to sr-Cyrl"):
        document(content, "a.po", ("en", "sr-Cyrl"))


@pytest.mark.parametrize("rule", ["nplurals=2; plural=n/0;", "nplurals=2; plural=exit();", ""])
def test_a_bad_rule_is_no_rule(rule):
    assert PluralRule.of_header(rule) is None


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('msgid "a"\n\nmsgid "b"\nmsgstr ""', "line 3: msgid does not belong here"),
        ('msgid "a"b"\nmsgstr ""', "line 1: expected msgid or msgstr"),
        ('\nmsgid "a"\n', "is cut off in line 2"),
        ('msgid "a"\nmsgstr "Ouv', "is cut off in line 2"),
        ('msgid "a"\nmsgstr "b"\n\nmsg', "is cut off in line 4"),
    ],
)
def test_a_broken_message_is_refused_with_its_line(content, message):
    with pytest.raises(InputError, match=message):
        pairs(content, "a.po")


@pytest.mark.parametrize("ending", [b"\n", b"\r\n"])
def test_po_gets_fuzzy_translations_and_keeps_its_other_lines(ending, tmp_path):
    before = (DATA / "printer.po").read_bytes().replace(b"\n", ending)
    (tmp_path / "out.po").write_bytes(after := filled("printer.po", content=before))
    new = {e.msgid: e for e in polib.pofile(str(tmp_path / "out.po")).fuzzy_entries()}
    assert new['Say "hi"\n'].msgstr == 'SAY "HI"\n'
    assert new["%s lid"].msgstr_plural == {0: "%S LID", 1: "%S LIDS"}
    assert new["%s lid"].flags == ["fuzzy", "c-format"]
    lost = [line for line in before.split(ending) if line not in after.split(ending)]
    assert lost == [b"#, c-format", b'msgstr[0] ""', b'msgstr[1] ""']
    assert after.count(b"\n") == after.count(ending)


def test_po_turns_to_utf_8_when_its_charset_is_too_small():
    content = (DATA / "printer.po").read_text("utf-8").replace("UTF-8", "ISO-8859-1")
    after = filled("a.po", True, content.encode("latin-1"), lambda _: "cœur")
    assert {"cœur", "Ouvrez l'étui."} <= {target for _, target in pairs(after, "a.po")}

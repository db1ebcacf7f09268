"""What we write is accepted by gettext, by OASIS's schemas and by LISA's grammar."""

import gettext
import io
import re
import subprocess

import pytest
from lxml import etree

from nmt_keras_ol.formats.bilingual.base import Filling
from nmt_keras_ol.formats.bilingual.tmx import tmx_file
from tests.formats.bilingual.helpers import DATA, EN_FR, document, filled, xliff_2
from tests.formats.bilingual.test_po import TEMPLATE
from tests.server.schemas import (
    assert_compiles,
    assert_valid_tmx,
    assert_valid_xliff,
    valid_xliff_1,
)

pytestmark = pytest.mark.programs

INLINE_1 = '<g id="1">Open</g> <bx id="2"/>it<ex id="3"/> <ph id="4">%s</ph> &amp; <x id="5"/>'
INLINE_2 = '<pc id="1">Open</pc> <sc id="2"/>it<ec startRef="2"/> <ph id="3"/> &amp; go'
MARKS = '<mrk mtype="seg" mid="1">Go.</mrk> <mrk mtype="seg" mid="2">Stop.</mrk>'
XLIFF = {
    **{name: (DATA / name).read_bytes() for name in ("printer.xlf", "printer-2.0.xlf")},
    "locked-text.sdlxliff": (DATA / "locked-text.sdlxliff").read_bytes(),
    "inline.xlf": valid_xliff_1(
        f'<trans-unit id="a"><source>{INLINE_1}</source><note>Mine</note></trans-unit>'
        f'<trans-unit id="b"><source>Go. Stop.</source>'
        f"<seg-source>{MARKS}</seg-source></trans-unit>"
    ),
    "inline-2.xlf": xliff_2(
        f"<segment><source>{INLINE_2}</source></segment><ignorable><source> </source></ignorable>"
        "<segment><source>Stop.</source></segment>"
    ),
}
TRANSLATORS = {
    "sound": lambda text: f"é {text}",
    "reversed": lambda text: "".join(reversed(re.split("(<[^>]*>)", text))),
    "doubled": lambda text: text * 2,
    "wild": lambda _: '</g><x id="9"/> ]]> & \x01 "%d" \\\n',
}
KINDS = {
    "draft": Filling("", False, notes=('A <note> & "its" \\',)),
    "typed": Filling("", False, typed=True),
    "confirmed": Filling("", True),
}


def written(content, name, translator, kind):
    opened = document(content, name)
    texts = (TRANSLATORS[translator](entry.source) for entry in opened.entries)
    after = opened.filled({n: KINDS[kind]._replace(text=text) for n, text in enumerate(texts)})
    assert after != opened.filled({})
    return after


def without_extensions(content):
    """The standard allows a tool's own elements and attributes, but has no schema for them."""
    root = etree.fromstring(content)
    sdl = "{http://sdl.com/FileTypes/SdlXliff/1.0}*"
    etree.strip_elements(root, sdl, with_tail=False)
    etree.strip_attributes(root, sdl)
    return etree.tostring(root)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("translator", TRANSLATORS)
@pytest.mark.parametrize("name", XLIFF)
def test_xliff_follows_its_schema(name, translator, kind):
    assert_valid_xliff(without_extensions(written(XLIFF[name], name, translator, kind)))


@pytest.mark.parametrize(
    ("translator", "kind"),
    [("sound", "confirmed"), ("wild", "typed"), *((each, "draft") for each in TRANSLATORS)],
)
@pytest.mark.parametrize("content", [(DATA / "printer.po").read_bytes(), TEMPLATE], ids=range(2))
def test_a_catalogue_compiles(content, translator, kind):
    assert_compiles(written(content, "a.po", translator, kind))


@pytest.mark.parametrize("codec", ["utf-8-sig", "utf-16"])
@pytest.mark.parametrize("charset", ["UTF-8", "UTF-16", "ISO-8859-1"])
def test_a_catalogue_that_an_editor_saved_with_a_mark_compiles(codec, charset):
    text = (DATA / "printer.po").read_text("utf-8").replace("UTF-8", charset)
    assert_compiles(after := written(text.encode(codec), "a.po", "sound", "draft"))
    assert "charset=UTF-8" in after.decode() and "l'étui" in after.decode()


@pytest.mark.parametrize(
    ("language", "for_one"),
    [("fr", "é One file"), ("ja", "é %d files"), ("ru", "é %d files"), ("ar", "é One file")],
)
@pytest.mark.parametrize("template", [TEMPLATE, TEMPLATE.partition("\n\n")[2]], ids=["pot", "bare"])
def test_a_program_finds_each_form_of_a_confirmed_template(template, language, for_one):
    assert_compiles(
        after := filled("a.pot", True, template, TRANSLATORS["sound"], ("en", language))
    )
    compiled = subprocess.check_output(["msgfmt", "-o", "-", "-"], input=after)
    catalogue = gettext.GNUTranslations(io.BytesIO(compiled))
    assert catalogue.gettext("Wait\n") == "é Wait\n"
    found = [catalogue.ngettext("One file", "%d files", n) for n in (1, 2, 5, 21, 100)]
    assert found == [for_one] + ["é %d files"] * 4


@pytest.mark.parametrize("translator", TRANSLATORS)
def test_a_memory_follows_its_grammar(translator):
    exported = tmx_file([('<b>Open</b> it<br/> & <ph x="1"/>', "Ouvrez")], EN_FR)
    assert_valid_tmx(exported)
    assert_valid_tmx(written(exported, "a.tmx", translator, "confirmed"))

import gzip
import struct

import pytest
from hypothesis import given
from hypothesis import strategies as st

from nmt_keras_ol import InputError
from tests.formats.bilingual.helpers import DATA, pairs
from tests.formats.documents.helpers import parts, sources, translated, zipped
from tests.formats.documents.samples import p, r, report, word

WORD = word(p(r("Go")))
XLIFF = (DATA / "printer.xlf").read_bytes()
BODY = "word/document.xml"


def compound_file(stream):
    return bytes.fromhex("d0cf11e0a1b11ae1").ljust(1024, b"\0") + f"{stream}\0".encode("utf-16-le")


def with_field(content, offset, form, value):
    """Sets a field of the last member in the archive's directory."""
    changed = bytearray(content)
    struct.pack_into(form, changed, content.rindex(b"PK\1\2") + offset, value)
    return bytes(changed)


def with_body(content):
    return zipped(parts(WORD) | {BODY: content})


CASES = [
    ("a.png", b"\x89PNG\r\n\x1a\n\0", "is a picture: get its text with OCR"),
    ("a.mp4", b"\0\0\0 ftypisom", "is a binary file, not text"),
    ("a.key", zipped({"Index/Document.iwa": ""}), "is a binary file"),
    ("a.json", b'["Open"]', "is JSON: export its text as XLIFF or PO"),
    ("a.txt", b'{\n  "open": "Open"\n}', "is JSON"),
    ("a.properties", b"open=Open", "is a list of keys: export its text"),
    ("a.docx", b"%PDF-1.7\n", "is a PDF: ask for the document"),
    ("a.rtf", rb"{\rtf1\ansi Go}", r"is RTF: .* save it as \.docx"),
    ("a.doc", compound_file("WordDocument"), r"is in Word's old format: .* \.docx"),
    ("a.xlsx", compound_file("Workbook"), r"is in Excel's old format: .* \.xlsx"),
    ("a.pptx", compound_file("EncryptedPackage"), "is encrypted: .* no password"),
    ("a.docx", with_field(WORD, 8, "<H", 1), "is encrypted"),
    ("a.xml", XLIFF, r"is XLIFF: end its name with \.xlf"),
    ("a.xml", XLIFF.decode().encode("utf-16"), "is XLIFF"),
    ("a.xlf", b"<?xml version='1.0'?><!-- <a> --><tmx>", r"is TMX: end its name with \.tmx"),
    ("a.xml", b"<?xml version='1.0'?><resources/>", "is XML of a kind that is not read"),
    ("a.php", b"<!DOCTYPE html>\n<HTML>", r"is a web page: end its name with \.html"),
    ("a.txt", b"1\r\n00:00:01,000 --> 00:00:02,000\r\nGo", r"is SRT: end its name with \.srt"),
    ("a.odt", zipped({"content.xml": ""}), "is an OpenDocument file"),
    ("a.docx", zipped({"a.txt": ""}), "is a ZIP archive: unpack it"),
    ("a.txt", gzip.compress(b"Go"), "is a compressed archive"),
    ("a.xlsx", WORD, r"is a Word document: end its name with \.docx"),
    ("a.txt", WORD, r"is a Word document: end its name with \.docx"),
    ("a.docx", b"Go", "is not an Office file"),
    ("a.docx", b"", "is empty"),
    ("~$a.docx", b"\3Ann", "is Office's lock file"),
    ("a.docx", WORD[:-40], "is cut off or damaged"),
    ("a.docx", with_body("<w:document"), "is damaged: word/document.xml is cut off"),
    ("a.docx", with_body('<!DOCTYPE a [<!ENTITY e "b">]><a>&e;</a>'), "declares XML entities"),
    ("a.docx", with_field(WORD, 24, "<I", 2**30), "unpacks to over 512 MiB"),
    ("a.docx", with_field(WORD, 24, "<I", 2**27), "has over 64 MiB of text"),
    ("a.docx", with_field(WORD, 24, "<I", 10), "is cut off or damaged"),
]


@pytest.mark.parametrize(("name", "content", "message"), CASES, ids=[case[2] for case in CASES])
def test_one_line_says_what_the_file_is_and_what_to_do(name, content, message):
    with pytest.raises(InputError, match=message) as refusal:
        sources(content, name)
    assert str(refusal.value).startswith(name)
    assert "\n" not in str(refusal.value) and "ENCODING" not in str(refusal.value)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [("a.docx", WORD, "can only be translated"), ("a.xml", XLIFF, "is XLIFF")],
    ids=["word", "xliff"],
)
def test_such_a_file_is_not_taken_for_a_table_of_pairs(name, content, message):
    with pytest.raises(InputError, match=message):
        pairs(content, name)


@pytest.mark.parametrize(
    "text", ["<b>Go</b>", "PK is a name", "%s is here", "ID3 tags", "{name}: go"]
)
def test_text_that_only_starts_alike_is_text(text):
    assert sources(text, "a.txt") == [text]


@given(st.integers(0, len(report()) - 1), st.integers(1, 255))
def test_a_damaged_byte_is_found_when_the_file_is_opened_or_does_no_harm(place, change):
    content = bytearray(report())
    content[place] ^= change
    try:
        sources(bytes(content), "a.docx")
    except InputError:
        return
    assert "THEN CLOSE IT." in sources(translated(bytes(content), "a.docx"), "a.docx")

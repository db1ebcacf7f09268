import pytest
import webencodings

from nmt_keras_ol import InputError
from nmt_keras_ol.text.encoding import decode, decode_chunks, exactly

TEXT = "Café\r\n€ 5\n"


@pytest.mark.parametrize("codec", ["utf-8", "utf-16-le", "utf-16-be"])
def test_a_mark_goes_before_the_label_and_is_written_back(codec):
    data = f"\ufeff{TEXT}".encode(codec)
    text, encoding = decode(data, "a.txt", "windows-1252")
    assert text == f"\ufeff{TEXT}"
    assert webencodings.encode(text, encoding) == data
    assert "".join(decode_chunks((bytes([byte]) for byte in data), "a.txt")) == TEXT


@pytest.mark.parametrize(
    ("label", "data", "text"),
    [
        ("windows-874", b"\xa1", "ก"),
        ("latin1", b"\x80", "€"),
        (exactly("latin1"), b"\x80", "\x80"),
        ("cp850", b"\x82", "é"),
        ("utf-16", b"a\0", "a"),
        ("utf-8", b"", ""),
    ],
)
def test_the_labels_of_browsers_and_of_python(label, data, text):
    assert decode(data, "a.txt", label)[0] == text


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"a\nCaf\xe9 noir\n", r"UTF-8 text \(line 2\)"),
        (b"a\nb\nCaf\xc3", r"UTF-8 text \(line 3\)"),
        ("plain".encode("utf-16-le"), r"UTF-8 text \(line 1\)"),
        ("cut".encode("utf-16")[:-1], "UTF-16LE text"),
    ],
)
def test_other_bytes_are_refused_with_their_line(data, message):
    with pytest.raises(InputError, match=f"a.txt is not {message}.*ENCODING"):
        decode(data, "a.txt")

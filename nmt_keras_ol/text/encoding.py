"""Turning a file's bytes into text. A byte-order mark goes before any label. Nothing is guessed."""

import codecs
from collections.abc import Iterable, Iterator

import webencodings
from webencodings import Encoding

from nmt_keras_ol.errors import InputError

MARK = "\ufeff"
ENCODING_ADVICE = (
    "Save it as UTF-8 or, on the command line, set ENCODING to what it was saved as, "
    "such as windows-1252"
)
# The codecs that would look for a mark, and write one, by themselves
_UNMARKED = {"utf-8-sig": "utf-8", "utf-16": "utf-16-le", "utf-32": "utf-32-le"}
_AS_NUL = "nmt-keras-ol-nul"
codecs.register_error(_AS_NUL, lambda error: ("\0", getattr(error, "end", 0)))


def decode(
    data: bytes, name: str, label: str | Encoding = "utf-8", advice: str = ENCODING_ADVICE
) -> tuple[str, Encoding]:
    """The text of the file `name`, and its encoding.

    A mark stays in the text, so `webencodings.encode(text, encoding)` gives the file again.
    """
    pieces, encoding = _decoding([data], name, label, advice)
    mark = webencodings.encode(MARK, encoding, "ignore")
    return MARK * bool(mark and data.startswith(mark)) + "".join(pieces), encoding


def decode_chunks(chunks: Iterable[bytes], name: str, label: str = "utf-8") -> Iterator[str]:
    """The text of a long file or a pipe as it comes, without its mark."""
    return _decoding(chunks, name, label, ENCODING_ADVICE)[0]


def exactly(label: str) -> Encoding:
    """The encoding as XML, gettext and Python name it. To a browser, Latin-1 is windows-1252."""
    "".encode(label)  # A LookupError, also for a codec that is not for text
    name = codecs.lookup(label).name
    return Encoding(label, codecs.lookup(_UNMARKED.get(name, name)))


def _decoding(
    chunks: Iterable[bytes], name: str, label: str | Encoding, advice: str
) -> tuple[Iterator[str], Encoding]:
    named = (webencodings.lookup(label) or exactly(label)) if isinstance(label, str) else label
    # A wrong byte becomes a NUL. No text has one, but UTF-16 without a mark has many.
    pieces, encoding = webencodings.iter_decode(chunks, named, _AS_NUL)

    def checked() -> Iterator[str]:
        line = 1
        for piece in pieces:
            if (wrong := piece.find("\0")) >= 0:
                line += piece.count("\n", 0, wrong)
                raise InputError(
                    f"{name} is not {encoding.name.upper()} text (line {line}). {advice}"
                )
            line += piece.count("\n")
            yield piece

    return checked(), encoding

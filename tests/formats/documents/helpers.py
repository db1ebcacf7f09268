import io
import re
from zipfile import ZIP_DEFLATED, ZipFile

from lxml import etree

from nmt_keras_ol.formats.bilingual.base import Filling
from tests.formats.bilingual.helpers import EN_FR, document

TAG = re.compile(r"(</?(?:[abgiux]\d+|br)/?>|\{\d+\})")


def capitals(source):
    """A stand-in for a model, which keeps each tag at its place."""
    return "".join(part if n % 2 else part.upper() for n, part in enumerate(TAG.split(source)))


def sources(content, name, languages=EN_FR):
    return [entry.source for entry in document(content, name, languages).entries]


def translated(content, name, translate=capitals, languages=EN_FR):
    """`translate` is a function, or the translations of some sources. Text gives text."""
    opened = document(content, name, languages)
    if isinstance(translate, dict):
        assert set(translate) <= {entry.source for entry in opened.entries}
        translate = _look_up(translate)
    fillings = {n: Filling(translate(opened.entries[n].source), False) for n in opened.to_fill()}
    result = opened.filled(fillings)
    return result.decode() if isinstance(content, str) else result


def _look_up(translations):
    return lambda source: translations.get(source, source)


def parts(content):
    with ZipFile(io.BytesIO(content)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def part(content, name):
    return etree.fromstring(parts(content)[name])


def zipped(members):
    output = io.BytesIO()
    with ZipFile(output, "w", ZIP_DEFLATED, compresslevel=1) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return output.getvalue()


def saved(file):
    """The bytes of a python-docx, python-pptx or openpyxl object."""
    output = io.BytesIO()
    file.save(output)
    return output.getvalue()

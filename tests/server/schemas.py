"""Other people's validators. `.ci/run` installs them, and a test skips without them."""

import functools
import io
import shutil
import subprocess
import zipfile
from pathlib import Path

import pytest
from lxml import etree

# OASIS's schemas, as Debian's php-symfony-translation ships them
_FOLDER = Path("/usr/share/php/Symfony/Component/Translation/Resources/schemas")
_SCHEMAS = {"1.2": "xliff-core-1.2-strict.xsd", "2.0": "xliff-core-2.0.xsd"}
_OMEGAT = Path("/usr/share/omegat/OmegaT.jar")  # It has LISA's grammar of TMX.


class _LocalXmlSchema(etree.Resolver):
    def resolve(self, url, _, context):
        if url.endswith("/xml.xsd"):
            return self.resolve_filename(str(_FOLDER / "xml.xsd"), context)


@functools.cache
def _schema(version):
    parser = etree.XMLParser()
    parser.resolvers.add(_LocalXmlSchema())
    return etree.XMLSchema(etree.parse(_FOLDER / _SCHEMAS[version], parser))


def assert_valid_xliff(content):
    if not _FOLDER.exists():
        pytest.skip("the XLIFF schemas need Debian's php-symfony-translation")
    root = etree.fromstring(content)
    _schema(root.get("version")).assertValid(root)


def assert_valid_tmx(content):
    if not _OMEGAT.exists():
        pytest.skip("the grammar of TMX needs Debian's omegat")
    grammar = zipfile.Path(_OMEGAT, "schemas/tmx14.dtd").read_bytes()
    etree.DTD(io.BytesIO(grammar)).assertValid(etree.fromstring(content))


def assert_compiles(catalogue):
    if not shutil.which("msgfmt"):
        pytest.skip("needs gettext's msgfmt on PATH")
    run = subprocess.run(["msgfmt", "-c", "-o", "-", "-"], input=catalogue, capture_output=True)
    assert run.returncode == 0, run.stderr.decode()


def valid_xliff_1(units):
    return (
        '<xliff version="1.2" xmlns="urn:oasis:names:tc:xliff:document:1.2"><file original="a" '
        f'datatype="plaintext" source-language="en" target-language="fr"><body>{units}</body>'
        "</file></xliff>"
    )

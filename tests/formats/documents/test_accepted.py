"""LibreOffice opens each kind of Office file that we write."""

import shutil
import subprocess
import unicodedata

import pytest

from tests.formats.documents import samples
from tests.formats.documents.helpers import TAG, capitals, translated

pytestmark = [
    pytest.mark.programs,
    pytest.mark.skipif(not shutil.which("soffice"), reason="LibreOffice is not installed"),
]
FILES = {
    "report.docx": samples.report,
    "form.docx": samples.form,
    "slides.pptx": samples.slides,
    "workbook.xlsx": samples.workbook,
}
SHOWN = {
    "report.docx": ["FRONT COVER", "THE MANUAL", "THE OVEN IS HOT", "SAFETY GUIDE", "PRICES MAY"],
    "form.docx": ["HE GATE IS OPEN", "DELIVERY", "GARDEN", "IS GREEN"],
    "slides.pptx": ["FOR NEW USERS", "THE MANUAL", "AUGUST", "NORTH"],
    "workbook.xlsx": ["GREEN TEA", "1003", "704", "PAGE 1 OF 1"],  # The numbers are computed.
}
OWN_WORDS = {"fr": "VOILÀ", "he": "שלום", "ja": "日本"}


def translator_into(language):
    def translate(source):
        if source in ("Price", "Cost"):  # Two headings of a table become one.
            return "Prix d'achat"
        return capitals(source) + f" {OWN_WORDS[language]}" * (len(TAG.sub("", source)) > 12)

    return translate


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """With a PDF of each file in each language, from one start of the program."""
    folder = tmp_path_factory.mktemp("office")
    for language in OWN_WORDS:
        for name, sample in FILES.items():
            content = translated(sample(), name, translator_into(language), ("en", language))
            (folder / f"{language}-{name}").write_bytes(content)
    files = sorted(folder.iterdir())
    profile = f"-env:UserInstallation={(folder / 'profile').as_uri()}"
    command = ["soffice", profile, "--headless", "--convert-to", "pdf", "--outdir", folder]
    subprocess.run([*command, *files], check=True)
    return folder


@pytest.mark.parametrize("language", OWN_WORDS)
@pytest.mark.parametrize("name", FILES)
def test_libreoffice_shows_the_translation(folder, name, language):
    pdf = (folder / f"{language}-{name}").with_suffix(".pdf")
    text = subprocess.check_output(["pdftotext", pdf, "-"], encoding="utf-8")
    shown = " ".join("".join(c for c in text if unicodedata.category(c) != "Cf").split())
    # A machine may have no font for Japanese.
    wanted = SHOWN[name] + [OWN_WORDS[language]] * (language != "ja")
    assert [phrase for phrase in wanted if phrase not in shown] == []

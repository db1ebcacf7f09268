import io

from nmt_keras_ol.formats.bilingual.base import Filling
from nmt_keras_ol.formats.pair_files import open_document, pairs_in
from tests.support import ROOT

DATA, EN_FR = ROOT / "tests" / "data", ("en", "fr")


def _bytes(content):
    return content.encode() if isinstance(content, str) else content


def pairs(content, name, languages=EN_FR):
    return list(pairs_in(io.BytesIO(_bytes(content)), name, languages, "utf-8"))


def document(content, name, languages=EN_FR):
    return open_document(_bytes(content), name, languages, "utf-8")


def states(content, name, languages=EN_FR):
    return [entry.state for entry in document(content, name, languages).entries]


def filled(name, reviewed=False, content=None, translate=str.upper, languages=EN_FR):
    """With every untranslated segment translated."""
    opened = document(content or (DATA / name).read_bytes(), name, languages)
    empty = {n: e.source for n, e in enumerate(opened.entries) if e.state == "untranslated"}
    return opened.filled({n: Filling(translate(text), reviewed) for n, text in empty.items()})


def confirmed(content, name, texts, languages=EN_FR):
    fillings = {number: Filling(text, True) for number, text in texts.items()}
    return document(content, name, languages).filled(fillings).decode()


def xliff_1(units, languages=EN_FR):
    return (
        '<xliff version="1.2" xmlns="urn:oasis:names:tc:xliff:document:1.2" xmlns:mq="MQXliff"\n'
        ' xmlns:sdl="http://sdl.com/FileTypes/SdlXliff/1.0"'
        ' xmlns:m="http://www.memsource.com/mxlf/2.0" m:level="2">\n'
        f"<file source-language='{languages[0]}' target-language='{languages[1]}'>"
        f"<body>{units}</body></file></xliff>"
    )


def xliff_2(segments):
    return (
        '<xliff version="2.0" xmlns="urn:oasis:names:tc:xliff:document:2.0" srcLang="en"\n'
        f' trgLang="fr"><file id="f"><unit id="u">{segments}</unit></file></xliff>'
    )


def tmx(*units):
    return f'<tmx version="1.4"><header/>\n<body>{"".join(units)}</body></tmx>'


def tu(attributes="", **segments):
    variants = (
        f'<tuv xml:lang="{code}"><seg>{text}</seg></tuv>' for code, text in segments.items()
    )
    return f"<tu{attributes}>{''.join(variants)}</tu>"


def po(messages, language="fr", plural_forms="nplurals=2; plural=n>1;"):
    return (
        f'msgid ""\nmsgstr ""\n"Language: {language}\\n"\n'
        f'"Content-Type: text/plain; charset=UTF-8\\n"\n"Plural-Forms: {plural_forms}\\n"\n\n'
        f"{messages}"
    )

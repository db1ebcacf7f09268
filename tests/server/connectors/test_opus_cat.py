import threading

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from nmt_keras_ol.markup.placement import Links
from nmt_keras_ol.server.connectors.opus_cat_tags import Runs, aligned_answer
from nmt_keras_ol.server.connectors.watch import Watcher
from tests.server.connectors.plugins import (
    TAG,
    as_trados_sends,
    ask_as_memoq,
    ask_as_trados,
    trados_request,
    with_tags_restored,
)

EN_FR = dict(srcLangCode="en", trgLangCode="fr")
SDLXLIFF = """<xliff xmlns:sdl="http://sdl.com/FileTypes/SdlXliff/1.0" version="1.2"
xmlns="urn:oasis:names:tc:xliff:document:1.2"><file source-language="en-US" target-language="fr-FR">
<body><trans-unit id="a"><source>{0}</source><seg-source><mrk mtype="seg" mid="1">{0}</mrk>
</seg-source><target><mrk mtype="seg" mid="1">{1}</mrk></target>
<sdl:seg-defs><sdl:seg id="1" conf="{2}"/></sdl:seg-defs></trans-unit></body></file></xliff>"""
MQXLIFF = """<xliff xmlns:mq="MQXliff" xmlns="urn:oasis:names:tc:xliff:document:1.2" version="1.2">
<file source-language="en-us" target-language="fr"><body><trans-unit id="1" mq:status="{2}">
<source xml:space="preserve">{0}</source><target xml:space="preserve">{1}</target></trans-unit>
</body></file></xliff>"""


def watching(parts, path):
    watcher = Watcher(parts.pair, "default", path)
    return lambda: watcher.look(threading.Event())


def test_each_plugins_request_gets_the_profiles_translation(start):
    parts = start()
    client, source = parts.client(), "Fill A+B & close (50%)."
    parts.teach("default", (source, "Remplissez A+B & fermez (50\xa0%)."))
    parts.teach("acme", (source, "Pour Acme."))
    omegat = dict(input=source, modelTag="", srcLangCode="en-US", tokenCode=0, trgLangCode="fr-FR")
    for answer in (
        ask_as_trados(client, source),
        ask_as_memoq(client, source),
        client.get("/MTRestService/TranslateJson", params=omegat).json(),
    ):
        assert answer["translation"] == answer["Translation"] == parts.translate("default", source)
        assert answer["SegmentedTranslation"][:4] == ["▁Remplissez", "▁A", "+", "B"]
        assert answer["RawTranslation"].split(" ") == answer["SegmentedTranslation"]
        assert answer["Segmentation"] == 1
    assert ask_as_trados(client, source, tag="acme")["translation"] == "Pour Acme."


def test_the_plugins_settings_dialogs_are_answered(start):
    parts = start()
    client = parts.client()
    parts.teach("acme", ("Lid", "Capot"))
    assert client.get("/MTRestService/ListSupportedLanguagePairs").json() == ["en-fr"]
    assert trados_request(client, "GetLanguagePairModelTags", **EN_FR).json() == ["acme"]
    german = dict(srcLangCode="en", trgLangCode="de", modelTag="")
    assert trados_request(client, "GetLanguagePairModelTags", **german).json() == []
    status = trados_request(client, "CheckModelStatus", **EN_FR, modelTag="acme").json()
    assert "acme has 1 post-edit" in status
    assert "only from en to fr" in trados_request(client, "CheckModelStatus", **german).json()
    for query in (german, EN_FR | {"modelTag": "a/b"}, {}, EN_FR | {"input": "x" * 10_001}):
        refusal = trados_request(client, "TranslateJson", **query)
        assert refusal.status_code == 400 and refusal.json()["error"]
    assert trados_request(parts.client(api_key="k"), "TranslateJson", **EN_FR).status_code == 403


@pytest.mark.parametrize(
    ("source", "target", "segment", "wanted"),
    [
        (
            'Open the <g id="7">red lid</g> now.',
            'Ouvrez vite le <g id="7">grand capot rouge</g>.',
            "Open the [1>red lid<1] now.",
            "Ouvrez vite le[1> grand capot rouge<1].",
        ),
        (
            '<g id="7">Tray</g> of <g id="8">(paper)</g>',
            '<g id="8">(Papier)</g> : <g id="7">son bac</g>',
            "[1>Tray<1] of [2>(paper)<2]",
            "[2>(Papier)<2] :[1> son bac<1]",
        ),
        (
            'Copy <x id="5"/> to <x id="6"/>',
            'Dans <x id="6"/>, copiez <x id="5"/> ici',
            "Copy [1] to [2]",
            "Dans[2] , copiez[1] ici",
        ),
    ],
)
def test_a_segment_confirmed_in_trados_comes_back_with_each_tag_in_its_place(
    start, source, target, segment, wanted
):
    parts = start()
    path, client = parts.folder / "a.docx.sdlxliff", parts.client()
    look = watching(parts, path)
    path.write_text(SDLXLIFF.format(source, target, "Draft"), encoding="utf-8-sig")
    look()
    assert ask_as_trados(client, segment)["translation"].isdigit()
    path.write_text(SDLXLIFF.format(source, target, "Translated"), encoding="utf-8-sig")
    look()
    answer = ask_as_trados(client, segment)
    assert with_tags_restored(segment, answer) == wanted
    assert answer["translation"] == TAG.sub("", wanted)


def test_a_segment_confirmed_in_memoq_answers_its_request_which_has_no_tags(start):
    parts = start()
    bold = '<bpt id="1" ctype="bold">{{}}</bpt>{}<ept id="1">{{}}</ept>'.format
    texts = f"Open the {bold('Tools')} menu.", f"Ouvrez le menu {bold('Outils')}."
    (path := parts.folder / "a.mqxliff").write_text(MQXLIFF.format(*texts, "ManuallyConfirmed"))
    watching(parts, path)()
    answer = ask_as_memoq(parts.client(), "Open the [1>Tools<1] menu.")
    assert answer["translation"] == "Ouvrez le menu Outils."


def test_a_folder_teaches_each_file_once_and_a_broken_one_does_not_stop_it(start):
    def save(name, source, target):
        (folder / name).write_text(SDLXLIFF.format(source, target, "Translated"))

    parts = start()
    (folder := parts.folder / "fr-FR" / "chapters").mkdir(parents=True)
    look = watching(parts, folder.parent)
    save("a.sdlxliff", "Lid", "Capot")
    (folder / "notes.txt").write_text("Door\tPorte\n")
    look()
    save("b.sdlxliff", "Lid", "Couvercle")
    look()
    assert parts.targets("default") == ["Capot", "Couvercle"]
    (folder / "a.sdlxliff").write_text("<xliff")
    parts = start()
    look = watching(parts, folder.parent)
    save("c.sdlxliff", "Key", "Clé")
    look()
    save("a.sdlxliff", "Lid", "Capot")
    look()
    assert parts.targets("default") == ["Capot", "Couvercle", "Clé"]
    [warning] = parts.warnings
    assert "a.sdlxliff" in warning


def test_attention_places_the_tags_that_memoq_did_not_send():
    source, target = "Turn the knob slowly now", "Tournez lentement la molette maintenant"
    links = Links(source.split(), target.split(), np.eye(5)[[0, 3, 1, 2, 4]])
    answer = aligned_answer(Runs([source], []), Runs([target], []), lambda *_: links)
    assert answer["AlignmentString"] == "0-0 1-2 2-3 3-1 4-4"


@settings(max_examples=150, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(["[]", "ab", "é7", " ", ".", ")", "-", "語", "\xa0", "\n"])))
def test_with_any_text_the_answer_is_whole_and_unchanged_text_keeps_its_tags(parts):
    segment = "".join(f"[{n}]" if part == "[]" else part for n, part in enumerate(parts))
    runs = Runs.of_words(as_trados_sends(segment))
    answer = aligned_answer(runs, Runs.of_tags(runs.tagged), lambda *_: None)
    assert "".join(with_tags_restored(segment, answer).split()) == "".join(segment.split())
    forward, backward = {}, {}
    for link in answer["AlignmentString"].split(" "):
        source, target = map(int, link.split("-"))
        assert source < len(answer["SegmentedSourceSentence"])
        assert target < len(answer["SegmentedTranslation"])
        forward.setdefault(source, []).append(target)
        backward.setdefault(target, []).append(source)
    assert forward == answer["SegmentedAlignmentSourceToTarget"]
    assert backward == answer["SegmentedAlignmentTargetToSource"]


def test_what_is_ordered_ahead_needs_no_search_until_something_is_learned(start):
    parts = start()
    client, texts = parts.client(), ["Lid", as_trados_sends("[1>Door<1]")]
    trados_request(client, "PreOrderBatch", texts, **EN_FR, modelTag="").raise_for_status()
    assert parts.pipeline.searches == 2
    before = [ask_as_trados(client, text)["translation"] for text in ("Lid", "[1>Door<1]")]
    assert parts.pipeline.searches == 2
    [taught] = parts.teach("default", ("Lid", "Capot"))
    assert ask_as_trados(client, "Lid")["translation"] == "Capot"
    parts.engine.undo("default", taught, taught)
    assert ask_as_trados(client, "Lid")["translation"] == before[0]


def test_customize_learns_both_lists_once_under_its_tag(start):
    def sentence(*texts):
        return dict(zip(("Source", "Target"), map(as_trados_sends, texts), strict=True))

    parts = start()
    job = dict(
        Input=[sentence("[1] is [2>on<2].", "[2>Allumé<2] : [1]."), sentence("Empty", " ")],
        Validation=[sentence("Lid", "Capot")],
        UniqueNewSegments=["Door"],
        IncludePlaceholderTags=False,
        IncludeTagPairs=False,
    )
    client = parts.client()
    for count in (2, 0):
        answer = trados_request(client, "Customize", job, **EN_FR, modelTag="acme")
        assert answer.json() == {"learned": count}
    assert ask_as_trados(client, "Lid", tag="acme")["translation"] == "Capot"
    answer = ask_as_trados(client, "[1] is [2>on<2].", tag="acme")
    assert with_tags_restored("[1] is [2>on<2].", answer) == "[2>Allumé<2] :[1] ."
    assert not parts.targets("default")
    refusal = trados_request(start("plain", memory=False).client(), "Customize", job, **EN_FR)
    assert refusal.status_code == 400 and "MEMORY=False" in refusal.json()["error"]

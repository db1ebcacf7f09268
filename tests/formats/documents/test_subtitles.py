import pytest

from nmt_keras_ol import InputError
from tests.formats.documents.helpers import sources, translated

VTT = """WEBVTT - A film

NOTE keep this note

STYLE
::cue(.loud) { color: red }

intro
00:01.000 --> 00:02.000 align:start line:0
<v Ann>Salt &amp; <c.loud>pepper</c> are

00:02.000 --> 00:04.000
on the table.</v>

NOTE and this
"""


def srt(*texts, pause=0):
    times = ((n * (2 + pause), n * (2 + pause) + 2) for n in range(len(texts)))
    timings = (f"00:00:{start:02},000 --> 00:00:{end:02},000" for start, end in times)
    cues = enumerate(zip(timings, texts, strict=True), 1)
    return "".join(f"{number}\n{timing}\n{text}\n\n" for number, (timing, text) in cues)


@pytest.mark.parametrize(
    ("cues", "wanted"),
    [
        (
            ["When you come\nhome tonight,", "call Ann. Bye."],
            ["When you come home tonight, <br/>call Ann.", "Bye."],
        ),
        (["I think that", "Ann knows."], ["I think that <br/>Ann knows."]),
        (["I was...", "...not there."], ["I was... <br/>...not there."]),
        (["Go.", "Stop."], ["Go.", "Stop."]),
        (["PART ONE", "It was late."], ["PART ONE", "It was late."]),
        (["- Who\n- Me", "- you?"], ["Who", "Me", "you?"]),
        (["[door opens]", "♪ la la ♪", "42"], ["[door opens]", "la la"]),
        (["{\\an8}<i>It is</i>", "<i>far away.</i>"], ["It is <br/>far away."]),
        (["It is <b>far</b>."], ["It is <b1>far</b1>."]),
        (["and so"] * 6 + ["on."], ["and so", "and so <br/>" * 5 + "on."]),
    ],
)
def test_a_sentence_is_whole_whatever_its_cues(cues, wanted):
    assert sources(srt(*cues), "a.srt") == wanted


@pytest.mark.parametrize(
    "cues",
    [
        ["so today we will", "look at the oven", "and then we eat"],
        ["I went home", "Nobody was there", "Where were you?"],
        ["Well, I went home,", "then I slept", "Mr. Lee called"],
        ["我回家了", "没有人", "你在哪里？"],
    ],
)
def test_without_full_stops_each_cue_keeps_its_own_text(cues):
    assert sources(srt(*cues), "a.srt") == cues


def test_a_question_over_two_cues_is_whole_without_full_stops():
    cues = srt("I went home", "Were you there", "last night?")
    assert sources(cues, "a.srt") == ["I went home", "Were you there <br/>last night?"]


def test_a_line_of_rolling_captions_reads_the_same_in_each_cue():
    cues = ["we open", "we open\nthe door", "the door", "the door\nand go in."]
    words = {"we open": "on ouvre", "the door": "la porte", "and go in.": "et on entre."}
    assert sources(srt(*cues), "a.srt") == list(words)
    wanted = ["on ouvre", "on ouvre\nla porte", "la porte", "la porte\net on entre."]
    assert translated(srt(*cues), "a.srt", words) == srt(*wanted)


def test_a_long_pause_ends_a_sentence():
    assert sources(srt("and then", "nothing", pause=9), "a.srt") == ["and then", "nothing"]


@pytest.mark.parametrize(
    "save",
    [
        str.encode,
        lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
        lambda text: text.encode("utf-16"),
        lambda text: text.replace("\n\n", "\n").rstrip().encode(),
    ],
)
def test_numbers_timings_and_styles_stay(save):
    old = srt("{\\an8}<i>It is</i>", '<i>far.</i> <font color="red">Go</font>.', "- Who?\n- Me.")
    new = srt("{\\an8}<i>IT IS</i>", '<i>FAR.</i> <font color="red">GO</font>.', "- WHO?\n- ME.")
    assert translated(save(old), "a.srt") == save(new)


def test_webvtt_keeps_its_header_notes_settings_and_voices():
    assert sources(VTT, "a.vtt") == ["Salt & <g1>pepper</g1> are <br/>on the table."]
    wanted = VTT.replace("Salt", "SALT").replace("pepper</c> are", "PEPPER</c> ARE")
    assert translated(VTT, "a.vtt") == wanted.replace("on the table", "ON THE TABLE")


@pytest.mark.parametrize(
    ("translation", "wanted"),
    [
        ("Un <br/>deux trois quatre", ["Un", "deux trois quatre"]),
        ("Une fois, deux fois", ["Une fois,", "deux fois"]),
        ("Une fois, deux fois<br/>.", ["Une fois,", "deux fois ."]),
        ("Oui", ["Oui", "Oui"]),
        ("a\n\n3\n--> <br/>b", ["a 3 ->", "b"]),
        (
            "Oui <br/>quand tu rentreras ce soir, appelle-moi sans faute",
            ["Oui", "quand tu rentreras ce soir,\nappelle-moi sans faute"],
        ),
    ],
)
def test_each_cue_gets_its_share_in_short_lines(translation, wanted):
    assert translated(srt("Come home,", "and call."), "a.srt", lambda _: translation) == srt(
        *wanted
    )


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Just some text.\n", r"a\.srt is not SRT"),
        (srt("Go.") + "2\n00:00:0", r"a\.srt, line 6: the file is cut off"),
        (srt("Go.", "Stop.").replace("00:00:04,000", "soon"), r"a\.srt, line 6: .* not valid"),
        (srt("Café").encode("cp1252"), r"a\.srt is not UTF-8 text \(line 3\)\. Save it as UTF-8"),
    ],
)
def test_a_bad_file_is_refused(text, message):
    with pytest.raises(InputError, match=message):
        sources(text, "a.srt")

"""What OPUS-CAT's plugins send, and where they then put a segment's tags.

A segment is written with its tags in brackets: `[1>` and `<1]` for a pair, `[2]` for a placeholder.
"""

import re
from collections import defaultdict
from urllib.parse import quote, quote_plus

import regex

TAG = re.compile(r"(\[\d+>|<\d+\]|\[\d+\])")


def as_trados_sends(segment):
    def word(tag):
        if tag[0].endswith(">"):
            return " TAGPAIRSTART "
        return " TAGPAIREND " if tag[0].startswith("<") else " PLACEHOLDER "

    return TAG.sub(word, segment)


def trados_request(client, route, body=None, **query):
    address = "&".join(f"{name}={quote(value, safe='')}" for name, value in query.items())
    return client.request(
        "GET" if body is None else "POST",
        f"/MtRestService/{route}?tokenCode=0&{address}",
        headers={"Content-Type": "application/json"},
        json=body,
    )


def ask_as_trados(client, segment, tag="", target="fr"):
    query = dict(input=as_trados_sends(segment), srcLangCode="en", trgLangCode=target, modelTag=tag)
    return trados_request(client, "TranslateJson", **query).raise_for_status().json()


def ask_as_memoq(client, segment, source="eng-US", target="fre"):
    text = quote_plus(TAG.sub("", segment))
    query = f'tokenCode=0&input={text}&srcLangCode={source}&trgLangCode={target}&modelTag=""'
    return client.get(f"/MtRestService/TranslateJson?{query}").raise_for_status().json()


def with_tags_restored(segment, answer):
    """Before the plugins tidy the spaces: a space next to a tag still comes after it."""
    pieces, taken, before = [_counted(p) for p in answer["SegmentedSourceSentence"]], 0, {}
    for element in filter(None, TAG.split(segment)):
        if TAG.fullmatch(element):
            before.setdefault(taken, []).append(element)
            continue
        rest = _counted(element)
        while taken < len(pieces):
            piece, taken = pieces[taken], taken + 1
            if not rest.startswith(piece) or not (rest := rest[len(piece) :]):
                break
    aligned = {int(key): ends for key, ends in answer["SegmentedAlignmentSourceToTarget"].items()}
    tags = defaultdict(str)
    for index, its_tags in before.items():
        nearest = min(aligned, key=lambda key: abs(key - index))
        tags[aligned[nearest][0] + (index > nearest) - (index < nearest)] += "".join(its_tags)
    words = [piece.replace("▁", " ") for piece in answer["SegmentedTranslation"]]
    words[0] = words[0].lstrip(" ")
    return "".join(tags[index] + word for index, word in enumerate([*words, ""]))


def _counted(text):
    return regex.sub(r"[^\p{L}\p{N},.]", "", text)

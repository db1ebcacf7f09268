"""The sign before a label's access key, as in `Cl&ose` and `Pr_int`. It must not part its word."""

from typing import NamedTuple

import regex

from nmt_keras_ol.markup.marks import blanked
from nmt_keras_ol.text.dictionary import lemma

_LONGEST_LABEL = 12  # Words
_SIGN = regex.compile(r"(?<![&_])[&_](?=\p{L})(?!\w+;)(?!(?<=\b\p{Lu}+&)\p{Lu}\b)")  # Not R&D
_MARKED_WORD = regex.compile(r"""(?<![^\s(\["'“‘/-])(\p{L}*)[&_](\p{L}+)(?![\w=(]|\.\w)""")
_FULL_STOP = regex.compile(r"(?<!\.)\.$")
_KEY_IN_BRACKETS = r" ?\({sign}\w\)"  # As scripts without letters write it: 閉じる(&O)
_LABEL_END = regex.compile(r"[\s.…:：]*$")


class Accelerator(NamedTuple):
    sign: str
    key: str

    def removed_from(self, text: str) -> str:
        text = regex.sub(_KEY_IN_BRACKETS.format(sign=self.sign), "", text, count=1)
        places = self._places(text)
        return text[: places[0]] + text[places[0] + 1 :] if places else text

    def put_into(self, translation: str, start: int = 0) -> str:
        """Once, and not before `start`: on the same key if the translation has that letter."""
        if self._places(translation):
            return translation
        plain = blanked(translation)
        key = regex.escape(self.key)
        for letter in (rf"\b{key}", key, r"[A-Za-z]", r"\p{Cased}"):
            if found := regex.compile(letter, regex.IGNORECASE).search(plain, start):
                return translation[: found.start()] + self.sign + translation[found.start() :]
        if regex.search(r"\p{Cased}", plain):  # All of it was typed.
            return translation
        end = _LABEL_END.search(translation, start).start()
        return f"{translation[:end]}({self.sign}{self.key.upper()}){translation[end:]}"

    def _places(self, text: str) -> list[int]:
        return [sign.start() for sign in _SIGN.finditer(blanked(text)) if sign[0] == self.sign]


def find_accelerator(text: str, language: str) -> Accelerator | None:
    """That of the text, if it is a label with one. `R&D` and `user_name` have none."""
    if len(_SIGN.findall(text)) != 1 or len(text.split()) > _LONGEST_LABEL:
        return None
    found = _MARKED_WORD.search(blanked(text).replace("\0", " "))
    if not found or _FULL_STOP.search(text):
        return None
    head, tail = found.groups()
    if not head:
        is_a_key = tail[0].isupper() or bool(text[0].isupper() and lemma(tail, language))
    else:
        are_words = all(len(part) > 1 and lemma(part, language) for part in (head, tail))
        is_code = head.islower() or ("_" in found[0] and min(len(head), len(tail)) > 2)
        is_a_name = tail != tail.lower() or (is_code and are_words)
        is_a_key = not is_a_name and bool(lemma(head + tail, language))
    return Accelerator(text[found.end(1)], tail[0]) if is_a_key else None

"""What the check knows of each language's words."""

import functools

import simplemma

# Letters for each letter of English, in the languages on which the check was fitted.
LENGTHS = {"en": 1.0, "fr": 1.14, "de": 1.2}
KNOWN = tuple(LENGTHS)
# Articles, prepositions and conjunctions, which need a word after them.
_OPENERS = {
    "en": "a an the of to in on at by for from with into and or but if that which as than when is"
    " are be its their your our whose between because while",
    "fr": "le la les l un une des du de d à au aux en dans par pour sur avec sans sous entre et ou"
    " mais si que qu qui dont où ce cet cette ces son sa ses leur leurs votre vos notre nos est sont"
    " ne n se s lorsque comme car vers être peut",
    "de": "der die das den dem des eine einen einem einer eines im am zum zur vom beim in für von"
    " und oder aber wenn dass ob als wie bei zwischen ihre ihren ihrer diese dieser dieses diesem"
    " diesen sondern ohne",
}
OPENERS = {language: frozenset(words.split()) for language, words in _OPENERS.items()}


@functools.lru_cache(maxsize=4096)
def lemma(word: str, language: str) -> str | None:
    """Its form in the dictionary, which has a capital for a name. None for an unknown word."""
    try:
        if simplemma.is_known(word, language, low_memory=True):
            return simplemma.lemmatize(word, language, low_memory=True)
    except ValueError:  # It has no dictionary of that language.
        pass
    return None

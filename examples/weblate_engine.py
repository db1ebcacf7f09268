"""An engine for Weblate that always asks. Its own LibreTranslate keeps an answer for 30 days.

Put this file where Weblate's Python finds it, and add "weblate_engine.Learning" to the setting
WEBLATE_MACHINERY.
"""

from weblate.machinery.libretranslate import LibreTranslateTranslation


class Learning(LibreTranslateTranslation):
    name = "nmt-keras-ol"
    cache_translations = False
    request_timeout = 120  # A further language pair is loaded by its first request.

"""Weblate's example settings, for one that is thrown away and reaches nothing but this machine."""

import os

from weblate.machinery.defaults import DEFAULT_WEBLATE_MACHINERY
from weblate.settings_example import *  # noqa: F403
from weblate.settings_example import CACHES, DATABASES, LOGGING

_SOCKETS = os.environ["TRIAL_SOCKETS"]
DATA_DIR = os.environ["TRIAL_DATA"]
CACHE_DIR, MEDIA_ROOT, STATIC_ROOT = (f"{DATA_DIR}/{name}" for name in ("cache", "media", "static"))
SITE_DOMAIN = os.environ["TRIAL_ADDRESS"]
SITE_URL = f"http://{SITE_DOMAIN}"
SECRET_KEY = os.environ["TRIAL_SECRET"]
DATABASES["default"] |= {"HOST": _SOCKETS, "NAME": "postgres", "CONN_MAX_AGE": 0}
CACHES["default"]["LOCATION"] = f"unix://{_SOCKETS}/redis?db=1"
CACHES["avatar"]["LOCATION"] = f"{CACHE_DIR}/avatar"
CELERY_BROKER_URL = CELERY_RESULT_BACKEND = f"redis+socket://{_SOCKETS}/redis"
LOGGING["loggers"].pop("django.db.backends", None)
EMAIL_BACKEND = "django.core.mail.backends.dummy.EmailBackend"
ENABLE_AVATARS = WEBSITE_ALERTS_ENABLED = PROJECT_WEB_RESTRICT_PRIVATE = False
PROJECT_WEB_RESTRICT_NUMERIC, PROJECT_WEB_RESTRICT_HOST = False, set()

# The manual asks for these two.
WEBHOOK_PRIVATE_ALLOWLIST = ["127.0.0.1"]
WEBLATE_MACHINERY = (*DEFAULT_WEBLATE_MACHINERY, "weblate_engine.Learning")

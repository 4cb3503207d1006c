"""The web application."""

import gc
import os
from importlib import import_module

import django
from django.core.wsgi import get_wsgi_application

from fuzzyweb.assets import collect_static_files
from fuzzyweb.engine.warmup import preload

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "fuzzyweb.settings")
django.setup()
collect_static_files()
application = get_wsgi_application()

# Loaded before gunicorn forks, so that no first request waits for imports or kernels.
import_module("fuzzyweb.urls")
import_module("scipy.special")
preload()
gc.freeze()  # or each process's collector would copy the pages that they share
# A large model is 100,000 lasting objects, among which the collector would search again and again.
gc.set_threshold(50_000)

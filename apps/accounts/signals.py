"""Housekeeping that apps can join."""

from django.dispatch import Signal

# Sent every few seconds by `fuzzyweb manage sweep`, in a process of its own, so that it neither
# needs the broker nor queues behind runs. A receiver that raises does not stop the others.
sweep = Signal()

# Each receiver returns a dict of figures for /health/, which is public: counts, never names.
health_check = Signal()

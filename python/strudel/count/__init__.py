"""Drives the core: settings, counting and the listing of matches."""

"""Turns what users name into inputs for the core: corpora and word lists."""

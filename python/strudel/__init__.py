"""Strudel reads a corpus and tells what things are like."""

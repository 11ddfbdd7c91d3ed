"""Adjective classes."""

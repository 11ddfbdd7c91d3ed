"""The model file: building, opening and describing."""

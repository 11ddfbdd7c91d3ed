"""Tables, exports, plots and pages."""

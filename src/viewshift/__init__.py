"""Measure how a manipulation policy fails when its camera moves."""

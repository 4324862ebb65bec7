"""Letting a friend see where you are now."""

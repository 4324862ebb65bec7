"""Comparisons between people who both agree, live sharing, and studies."""

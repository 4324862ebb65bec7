"""Keeps the stored results equal to what a rebuild from nothing would give. Runs in workers only."""

"""Imports, devices and pausing under /api/v1/."""

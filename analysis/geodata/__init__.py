"""Time zones, towns, countries and airports, from data that ships in Python packages.

Only `world` loads the zone polygons. The web process may import every other module.
"""

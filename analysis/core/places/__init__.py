"""From visits to places, homes and workplaces. Start at `find`."""

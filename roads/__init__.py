"""Routing, a street map and names, from the server's regions and from each person's map squares."""

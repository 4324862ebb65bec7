"""One OpenStreetMap extract, three uses: routing, a street map and names."""

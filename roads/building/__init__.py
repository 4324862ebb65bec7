"""The steps of `roads.build`. They load osmium, shapely and Valhalla, so the web process never imports them."""

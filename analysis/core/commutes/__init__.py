"""From trips to roads, commutes and routes. Start at `road_fit` and `routes`."""

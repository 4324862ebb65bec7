"""Map squares: whole blocks of tiles, copied out of a Protomaps archive for the areas where a person has been."""

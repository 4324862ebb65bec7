"""People, their consent, their devices and tokens, and the links between them."""

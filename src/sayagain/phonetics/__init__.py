"""How values sound: pronunciations, articulatory features and distances."""

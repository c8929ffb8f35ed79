"""Group choice after Zheng: people rate items alone, then agree on one set of ratings."""

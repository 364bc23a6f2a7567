"""The methods other than `auto` and `score`. `model.registry` lists them all."""

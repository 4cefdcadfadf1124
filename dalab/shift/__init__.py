"""The diagnosis of a shift, and the baseline classifier that it rests on."""

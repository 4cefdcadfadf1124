"""Numerics: arrays in, arrays out. Rows are samples."""

"""Columns of sentences as features."""

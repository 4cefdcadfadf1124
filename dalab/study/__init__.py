"""Runs, their scores, and studies made of many runs."""

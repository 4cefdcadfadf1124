"""Caches, memory, threads and folders: what the process shares."""

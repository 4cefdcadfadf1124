"""A user's files, roles, run and answers, on disk."""

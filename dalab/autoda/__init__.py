"""AutoDA and its voters."""

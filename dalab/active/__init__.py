"""Active learning: which rows to ask about, learning from the answers, and the accuracy's range."""

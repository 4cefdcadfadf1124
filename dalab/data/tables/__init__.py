"""The table that every reader gives, and the steps from it to features and labels."""

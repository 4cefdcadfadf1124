"""What the estimators share: the fitting loop, the prepared input and the defaults."""

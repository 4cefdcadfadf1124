"""Labels that are numbers: regressors, their diagnosis, and learning from answers."""

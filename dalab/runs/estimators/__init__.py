"""Any estimator as a method: dalab's own by id, and those of users."""

"""Sequential design: chooses the observations that most reduce the expected loss of a decision."""

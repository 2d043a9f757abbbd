"""Names to codes: the taxonomy, people's verdicts, learning, review and audit."""

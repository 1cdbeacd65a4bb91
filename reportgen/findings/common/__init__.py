"""What the rules of every topic share: what a rule is, how the rules are run, and what size matters."""

"""Requirements: reading them, checking them against the audit, and judging them."""

"""What the pages of workflows, runs, approvals and health are made of."""

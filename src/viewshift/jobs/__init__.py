"""Which outputs are up to date, which earlier ones can serve again, and how a job is run."""

"""What every stage needs: settings, seeds, stored files and the entry point of a job."""

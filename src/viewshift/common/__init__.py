"""What every stage needs: settings, seeds, stored files and the user's code."""

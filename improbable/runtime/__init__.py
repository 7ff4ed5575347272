"""What any of our processes needs: threads, library settings, and messages to the terminal."""

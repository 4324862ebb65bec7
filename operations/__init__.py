"""What an admin needs: health, monitoring and backups."""

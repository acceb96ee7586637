"""What symbio knows of compounds and units."""

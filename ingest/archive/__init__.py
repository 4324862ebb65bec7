"""A whole account in one zip, to which each holding adds its members. docs/your-data.md describes the format."""

"""What every API view has in common: how a body is read, what an error looks like, and how both are described."""

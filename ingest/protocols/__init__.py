"""What phone apps send, and what each must be answered."""

"""What both widgets use."""

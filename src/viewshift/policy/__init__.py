"""Networks, training and export: all that needs PyTorch."""

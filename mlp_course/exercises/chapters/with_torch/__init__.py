"""The exercises that need PyTorch. Each module is named after the `EXERCISE` that it holds."""

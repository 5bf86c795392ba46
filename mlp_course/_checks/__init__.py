"""Private: checks on input, shared by both halves. Each failure names its cause."""

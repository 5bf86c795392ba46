"""Private: types, storage, listings and other plumbing."""

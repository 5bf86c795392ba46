"""Getting the course to a learner or a class, and their work back."""

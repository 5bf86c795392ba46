"""Getting the course to a learner or a class."""

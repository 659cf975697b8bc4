"""A lending library, as small as a project with tests can be."""

"""Computing what is missing: the supervisor, its launchers and the workers."""

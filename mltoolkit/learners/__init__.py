"""The binary learners. Private."""

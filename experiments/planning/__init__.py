"""From settings to the jobs that are missing."""

"""The shapes of job, and what fits them to Hadoop Streaming."""

"""The jobs, each from start to end: publish, check, replay, verify, status, and the ways out of a blocked run."""

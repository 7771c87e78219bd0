"""Seeded generators of the made-up sample deliveries."""

"""Seeded benchmarks. Each case runs its contenders in turn, and checks that their answers agree."""

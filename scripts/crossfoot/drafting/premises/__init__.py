"""What is so in the sample, and must be so in a later file for its lines to count in the same way."""

TOO_MANY_FOR_CHANCE = 10

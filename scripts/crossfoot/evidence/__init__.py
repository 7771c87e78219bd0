"""What an auditor relies on: exceptions and decisions, waivers, positions and sign-offs, and where things stand."""

"""What every other part uses: money, failures, quoting, and the process itself. It knows nothing of them."""

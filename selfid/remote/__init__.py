"""Seats on other machines, reached by the user's own ssh. Each host owns its placements and judges its pids."""

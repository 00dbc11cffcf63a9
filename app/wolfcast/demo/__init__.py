"""The demo: a simulated network, in a store of its own."""

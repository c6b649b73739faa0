"""What `spawn` and `resume` share: choosing a server, opening a pane there, and seeing its agent arrive."""

"""Gets a message to a seat: by its agent's inbox, its agent's input box, or its screen."""

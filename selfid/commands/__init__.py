"""One module for each verb. Each offers a library function that returns a value."""

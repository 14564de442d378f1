"""Put finished pictures together, as a movie or a contact sheet."""

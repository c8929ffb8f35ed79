"""Who plays with whom, under which condition. Only `seating` and `waiting` need a database."""

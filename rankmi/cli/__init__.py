"""Parse, call the library, show. Heavy imports wait until a command runs, so help is quick."""

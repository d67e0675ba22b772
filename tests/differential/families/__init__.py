"""One module for each family of commands, with a `family` at its top level."""

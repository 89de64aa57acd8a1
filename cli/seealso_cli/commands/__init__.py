"""One module for each family of commands; `main.COMMANDS` says which is where."""

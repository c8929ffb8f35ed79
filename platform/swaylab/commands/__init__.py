"""The subcommands of `swaylab`, grouped by what they need."""

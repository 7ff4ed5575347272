"""The `improbable` command."""

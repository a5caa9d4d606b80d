"""The template editor: a template as plain fields, checked, tried and saved with its history."""

"""A document's author, date and other fields, gathered from its record, its id and a table of the user's."""

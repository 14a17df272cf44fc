"""A report becomes words: a summary, the terminal, Markdown, a page, a chat message."""

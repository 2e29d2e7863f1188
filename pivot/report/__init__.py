"""Shows results as terminal text, Markdown, HTML, CSV and JUnit."""

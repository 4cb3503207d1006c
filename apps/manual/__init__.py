"""The manual, served from the Markdown files that the package ships."""

"""A record in; HTML, LaTeX and PDF out."""

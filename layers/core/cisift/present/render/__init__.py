"""A report for people: `terminal`, `markdown` and `html`, each with a `render`. Import only the one you need."""

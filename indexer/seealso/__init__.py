"""Related titles for wikis, sözlük sites, docs sites, blogs and catalogues."""

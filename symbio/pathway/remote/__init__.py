"""Pathways from KEGG and BioModels: `downloads` asks, `client` carries the requests, and `cache` keeps the replies."""

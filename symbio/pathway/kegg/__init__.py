"""KEGG's maps (KGML) and the reaction records that complete them. Nothing here uses the network."""

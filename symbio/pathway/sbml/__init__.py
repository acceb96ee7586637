"""SBML: the reader, the analysis of rate laws, and the writer."""

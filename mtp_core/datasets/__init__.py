"""Public data sets, and the contracts that say how they are used."""

"""Linear systems that know no game, solved in floats and in fractions."""

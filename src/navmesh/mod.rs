//! The walkable surface of a level, for coverage and suggestions.

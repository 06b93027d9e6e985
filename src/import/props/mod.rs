//! The collision of Source's models.

"""The parts of a comparison on a user's own tables that are no plug-in of a study."""

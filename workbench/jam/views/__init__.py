"""The parts of the stage. Each draws one aspect of the scene, at any size."""

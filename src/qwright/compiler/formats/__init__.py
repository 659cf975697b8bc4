"""Models as other tools hold them: LP and MPS files, dimod's objects and matrices."""

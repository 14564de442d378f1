"""What the command and its child Blenders share: shots, tasks and output files."""

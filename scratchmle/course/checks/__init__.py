"""For each exercise, a list of TASKS: the inputs to try, the known slips, and the hints."""

package comm

// Windows has no process groups, and no Slurm.
func processGroup() int { return -1 }

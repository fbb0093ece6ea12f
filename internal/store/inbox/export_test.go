package inbox

const (
	MaxStagedBytes = maxStagedBytes
	LeastPartCost  = leastPartCost
	MaxStagedAge   = maxStagedAge
)

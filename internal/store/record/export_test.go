package record

const (
	MaxGapName  = maxGapName
	MaxSoleGaps = maxSoleGaps
	MaxGaps     = maxGaps
)

package merge

const (
	MaxListeners    = maxListeners
	SparePersonas   = sparePersonas
	MaxFindingBytes = maxFindingBytes
)

var BlurFindings = blurFindings

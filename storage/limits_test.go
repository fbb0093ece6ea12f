package storage

import "time"

// The limits of the packages that these tests go through.
const (
	maxStagedBytes, leastPartCost, maxStagedAge                               = 128 << 20, 4 << 10, 7 * 24 * time.Hour
	locateBatch, reclassifyBatch, refreshPage                                 = 200, 64, 64
	newestWindow, maxPageEvents, searchPage                                   = 4000, 20_000, 20_000
	maxComparedLine, maxStepReply, minStepReply, maxTimelineReplies, endSteps = 1024, 512 << 10, 16 << 10, 8 << 20, 50
	floodShare, maxOverrun, logRetry                                          = 16, 2, 100 * time.Millisecond
	maxGapName, maxSoleGaps, maxGaps                                          = 100, 128, 10_000
	maxStateItemsPerVisitor, keptLists                                        = 256, 3
)
